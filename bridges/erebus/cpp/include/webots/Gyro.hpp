#pragma once

#include "Device.hpp"

namespace webots {
  class Gyro : public botyard::VectorSensor {
  public:
    explicit Gyro(const std::string &name) : VectorSensor(name, "GYRO") {}
  };
}  // namespace webots
