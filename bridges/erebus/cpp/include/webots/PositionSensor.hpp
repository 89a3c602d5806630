#pragma once

#include "Device.hpp"

namespace webots {
  class Brake;
  class Motor;

  class PositionSensor : public botyard::Sensor {
  public:
    typedef enum { ROTATIONAL = 0, LINEAR } Type;

    explicit PositionSensor(const std::string &name) : Sensor(name, "POSITION_SENSOR") {}
    double getValue() const { return real("read"); }
    Type getType() const { return ROTATIONAL; }
    Brake *getBrake() { return nullptr; }
    inline Motor *getMotor();
  };
}  // namespace webots

#include "Motor.hpp"
