#pragma once

#include "Device.hpp"

namespace webots {
  class Accelerometer : public botyard::VectorSensor {
  public:
    explicit Accelerometer(const std::string &name) : VectorSensor(name, "ACCELEROMETER") {}
  };
}  // namespace webots
