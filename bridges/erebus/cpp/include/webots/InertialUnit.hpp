#pragma once

#include "Device.hpp"

namespace webots {
  class InertialUnit : public botyard::Sensor {
  public:
    explicit InertialUnit(const std::string &name) : Sensor(name, "INERTIAL_UNIT") {}
    const double *getRollPitchYaw() const { return mAngles.get<double>(getTag()); }
    const double *getQuaternion() const { return mQuaternion.get<double>(getTag()); }
    double getNoise() const { return real("noise"); }

  private:
    void renewBuffers() override { renew({&mAngles, &mQuaternion}); }
    mutable botyard::Buffer mAngles{"read", true}, mQuaternion{"quaternion", true};
  };
}  // namespace webots
