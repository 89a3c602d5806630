#pragma once

namespace webots {
  // Its constants are what `Device::getNodeType()` is compared with.
  class Node {
  public:
    typedef enum {
      NO_NODE = 0,
      ACCELEROMETER = 35, ALTIMETER, BRAKE, CAMERA, COMPASS, CONNECTOR, DISPLAY, DISTANCE_SENSOR, EMITTER, GPS,
      GYRO, INERTIAL_UNIT, LED, LIDAR, LIGHT_SENSOR, LINEAR_MOTOR, PEN, POSITION_SENSOR, PROPELLER, RADAR,
      RANGE_FINDER, RECEIVER, ROTATIONAL_MOTOR, SKIN, SPEAKER, TOUCH_SENSOR, VACUUM_GRIPPER
    } Type;
  };
}  // namespace webots
