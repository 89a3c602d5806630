#pragma once

#include "Device.hpp"

namespace webots {
  class Receiver : public botyard::Sensor {
  public:
    enum { CHANNEL_BROADCAST = -1 };

    explicit Receiver(const std::string &name) : Sensor(name, "RECEIVER") {}
    virtual void setChannel(int channel) { order("set_channel", {channel}); }
    virtual void nextPacket() { order("next_packet"); }
    int getChannel() const { return whole("channel"); }
    int getQueueLength() const { return whole("queue_length"); }
    const void *getData() const { return mPacket.get<char>(getTag()); }
    int getDataSize() const { return whole("packet_size"); }
    double getSignalStrength() const { return real("strength"); }
    const double *getEmitterDirection() const { return mDirection.get<double>(getTag()); }

  private:
    mutable botyard::Buffer mPacket{"packet", true}, mDirection{"direction", true};
  };
}  // namespace webots
