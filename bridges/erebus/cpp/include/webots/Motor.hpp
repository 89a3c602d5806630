#pragma once

#include "PositionSensor.hpp"

namespace webots {
  class Motor : public Device {
  public:
    typedef enum { ROTATIONAL = 0, LINEAR } Type;

    explicit Motor(const std::string &name) : Device(name, "ROTATIONAL_MOTOR") {}
    virtual void setPosition(double position) { order("set_position", {position}); }
    virtual void setVelocity(double velocity) { order("set_velocity", {velocity}); }
    virtual void setAcceleration(double acceleration) { order("set_acceleration", {acceleration}); }
    virtual void setControlPID(double p, double i, double d) { order("set_gains", {p, i, d}); }
    virtual void setTorque(double torque) { order("set_torque", {torque}); }
    virtual void setAvailableTorque(double torque) { order("set_available_torque", {torque}); }
    virtual void enableTorqueFeedback(int samplingPeriod) { order("enable_feedback", {samplingPeriod}); }
    virtual void disableTorqueFeedback() { order("enable_feedback", {0}); }

    double getTargetPosition() const { return real("target"); }
    double getMinPosition() const { return real("position_limit"); }
    double getMaxPosition() const { return real("position_limit"); }
    double getVelocity() const { return real("velocity"); }
    double getMaxVelocity() const { return real("max_velocity"); }
    double getAcceleration() const { return real("acceleration"); }
    double getAvailableTorque() const { return real("available_torque"); }
    double getMaxTorque() const { return real("max_torque"); }
    double getTorqueFeedback() const { return real("feedback"); }
    int getTorqueFeedbackSamplingPeriod() const { return whole("feedback_period_ms"); }
    double getMultiplier() const { return real("multiplier"); }
    Type getType() const { return ROTATIONAL; }
    Brake *getBrake() { return nullptr; }
    PositionSensor *getPositionSensor() { return static_cast<PositionSensor *>(finder()(whole("partner"))); }

    // On a motor that turns, a force is a torque.
    virtual void setForce(double force) { setTorque(force); }
    virtual void setAvailableForce(double force) { setAvailableTorque(force); }
    virtual void enableForceFeedback(int samplingPeriod) { enableTorqueFeedback(samplingPeriod); }
    virtual void disableForceFeedback() { disableTorqueFeedback(); }
    double getAvailableForce() const { return getAvailableTorque(); }
    double getMaxForce() const { return getMaxTorque(); }
    double getForceFeedback() const { return getTorqueFeedback(); }
    int getForceFeedbackSamplingPeriod() const { return getTorqueFeedbackSamplingPeriod(); }
  };

  inline Motor *PositionSensor::getMotor() { return static_cast<Motor *>(finder()(whole("partner"))); }
}  // namespace webots

#ifndef INFINITY
#include <math.h>  // as in Webots, this header brings INFINITY
#endif
