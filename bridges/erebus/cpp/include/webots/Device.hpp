// What all devices share. An object here is only a handle: the device itself is in the game.
#pragma once

#include "Link.hpp"

namespace webots {
  class Robot;

  class Device {
  public:
    virtual ~Device() {
      std::vector<Device *> &devices = all();
      for (std::size_t index = devices.size(); index-- > 0;)
        if (devices[index] == this)
          devices.erase(devices.begin() + index);
    }
    const std::string &getName() const { return mName; }
    std::string getModel() const { return ""; }
    int getNodeType() const { return whole("node_number"); }
    int getTag() const { return mTag; }

  protected:
    Device(const std::string &name, const char *node) :
      mName(name), mTag(int(botyard::Link::get().ask(botyard::kRobot, "find", {name, std::string(node)}).number())) {
      if (!mTag)
        std::exit(1);  // the game has said what is wrong with the name
      all().push_back(this);
    }
    Device(const Device &other) : mName(other.mName), mTag(other.mTag) { all().push_back(this); }
    Device &operator=(const Device &) = default;

    double real(const char *name) const { return botyard::Link::get().read(mTag, name).number(); }
    int whole(const char *name) const { return int(real(name)); }
    std::string text(const char *name) const { return botyard::Link::get().read(mTag, name).content; }
    void order(const char *name, botyard::Arguments arguments = {}) const {
      botyard::Link::get().order(mTag, name, arguments);
    }

    // Bring up to date what the controller may hold pointers to.
    virtual void renewBuffers() {}

    // The robot's handle for a tag. `Robot` sets it, since only it knows how to make each kind.
    typedef Device *(*Finder)(int tag);
    static Finder &finder() {
      static Finder find = nullptr;
      return find;
    }

  private:
    friend class Robot;
    static std::vector<Device *> &all() {
      static std::vector<Device *> *devices = new std::vector<Device *>;
      return *devices;
    }

    std::string mName;
    int mTag;
  };

  namespace botyard {
    class Sensor : public Device {
    public:
      virtual void enable(int samplingPeriod) { order("enable", {samplingPeriod}); }
      virtual void disable() { order("enable", {0}); }
      int getSamplingPeriod() const { return whole("period_ms"); }

    protected:
      Sensor(const std::string &name, const char *node) : Device(name, node) {}
      void renew(std::initializer_list<Buffer *> buffers) const {
        if (getSamplingPeriod())
          for (Buffer *buffer : buffers)
            buffer->keepFresh(getTag());
      }
    };

    class SensorWithTable : public Sensor {
    public:
      int getLookupTableSize() const { return mTable.doubles(getTag()) / 3; }
      const double *getLookupTable() const { return getLookupTableSize() ? mTable.get<double>(getTag()) : nullptr; }

    protected:
      using Sensor::Sensor;

    private:
      mutable Buffer mTable{"lookup_table", true};
    };

    class VectorSensor : public SensorWithTable {
    public:
      const double *getValues() const { return mValues.get<double>(getTag()); }

    protected:
      using SensorWithTable::SensorWithTable;
      void renewBuffers() override { renew({&mValues}); }

    private:
      mutable Buffer mValues{"read", true};
    };
  }  // namespace botyard
}  // namespace webots
