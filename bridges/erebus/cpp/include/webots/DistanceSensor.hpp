#pragma once

#include "Device.hpp"

namespace webots {
  class DistanceSensor : public botyard::SensorWithTable {
  public:
    typedef enum { GENERIC = 0, INFRA_RED, SONAR, LASER } Type;

    explicit DistanceSensor(const std::string &name) : SensorWithTable(name, "DISTANCE_SENSOR") {}
    double getValue() const { return real("read"); }
    double getMinValue() const { return real("min_value"); }
    double getMaxValue() const { return real("max_value"); }
    double getAperture() const { return real("aperture"); }
    Type getType() const { return Type(whole("type")); }
  };
}  // namespace webots
