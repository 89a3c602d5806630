#pragma once

#include "Device.hpp"

namespace webots {
  class Emitter : public Device {
  public:
    enum { CHANNEL_BROADCAST = -1 };

    explicit Emitter(const std::string &name) : Device(name, "EMITTER") {}
    virtual int send(const void *data, int size) {
      const bool isPacket = data && size > 0;
      order("send", {botyard::Value(isPacket ? data : "", isPacket ? size : 0)});
      return isPacket;
    }
    virtual void setChannel(int channel) { order("set_channel", {channel}); }
    virtual void setRange(double range) { order("set_range", {range}); }
    int getChannel() const { return whole("channel"); }
    double getRange() const { return real("range"); }
    int getBufferSize() const { return whole("buffer_size"); }
  };
}  // namespace webots
