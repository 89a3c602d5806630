#pragma once

#include "Device.hpp"

namespace webots {
  class GPS : public botyard::Sensor {
  public:
    typedef enum { LOCAL = 0, WGS84 } CoordinateSystem;

    explicit GPS(const std::string &name) : Sensor(name, "GPS") {}
    const double *getValues() const { return mPlace.get<double>(getTag()); }
    const double *getSpeedVector() const { return mVelocity.get<double>(getTag()); }
    double getSpeed() const { return real("speed"); }
    CoordinateSystem getCoordinateSystem() const { return CoordinateSystem(whole("coordinate_system")); }

    static std::string convertToDegreesMinutesSeconds(double decimalDegrees) {
      const int seconds = int((decimalDegrees < 0 ? -decimalDegrees : decimalDegrees) * 3600) % 3600;
      return std::to_string(int(decimalDegrees)) + "° " + std::to_string(seconds / 60) + "′ " +
             std::to_string(seconds % 60) + "″";
    }

  private:
    void renewBuffers() override { renew({&mPlace, &mVelocity}); }
    mutable botyard::Buffer mPlace{"place", true}, mVelocity{"velocity", true};
  };
}  // namespace webots
