#pragma once

#include "Device.hpp"

namespace webots {
  class LED : public Device {
  public:
    explicit LED(const std::string &name) : Device(name, "LED") {}
    virtual void set(int value) { order("set", {value}); }
    int get() const { return whole("value"); }
  };
}  // namespace webots
