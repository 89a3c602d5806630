#pragma once

#include "Robot.hpp"

namespace webots {
  // An Erebus robot is no supervisor, so this can do only what a Robot can.
  class Supervisor : public Robot {};
}  // namespace webots
