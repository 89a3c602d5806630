// Controllers include this, although no Erebus robot has one.
#pragma once

#include "Robot.hpp"

namespace webots {
  class Joystick;
}
