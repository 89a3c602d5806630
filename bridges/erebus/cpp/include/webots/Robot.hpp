#pragma once

#include "Accelerometer.hpp"
#include "Camera.hpp"
#include "Clocks.hpp"
#include "Crash.hpp"
#include "DistanceSensor.hpp"
#include "Emitter.hpp"
#include "GPS.hpp"
#include "Gyro.hpp"
#include "InertialUnit.hpp"
#include "Keyboard.hpp"
#include "LED.hpp"
#include "Lidar.hpp"
#include "Motor.hpp"
#include "PositionSensor.hpp"
#include "Receiver.hpp"
#include "Speaker.hpp"

namespace webots {
  class Robot {
  public:
    typedef enum { MODE_SIMULATION = 0, MODE_CROSS_COMPILATION, MODE_REMOTE_CONTROL } Mode;
    typedef enum {
      EVENT_QUIT = -1, EVENT_NO_EVENT = 0, EVENT_MOUSE_CLICK = 1, EVENT_MOUSE_MOVE = 2, EVENT_KEYBOARD = 4,
      EVENT_JOYSTICK_BUTTON = 8, EVENT_JOYSTICK_AXIS = 16, EVENT_JOYSTICK_POV = 32
    } UserInputEvent;

    Robot() {
      if (instance()) {
        std::cerr << "a controller may make only one Robot" << std::endl;
        std::exit(1);
      }
      instance() = this;
      Device::finder() = [](int tag) { return instance()->deviceOf(tag); };
      order("start");
    }
    virtual ~Robot() {
      botyard::Link::get().flush();
      instance() = nullptr;
    }

    // Plays whole ticks until `duration` ms have passed. Returns -1 once the game is over.
    virtual int step(int duration) { return finishStep(botyard::Link::get().step("step", {duration})); }
    // Between these two, sensors keep their readings.
    int stepBegin(int duration) { return int(ask("begin_step", {duration}).number()); }
    int stepEnd() { return finishStep(botyard::Link::get().step("end_step")); }

    double getTime() const { return reading("time").number(); }
    double getBasicTimeStep() const { return reading("tick_ms").number(); }
    std::string getName() const { return reading("name").content; }
    std::string getModel() const { return reading("model").content; }
    std::string getProjectPath() const { return reading("project_path").content; }
    std::string getWorldPath() const { return reading("world_path").content; }
    std::string getUrdf(std::string prefix = "") const { return ask("urdf", {prefix}).content; }
    std::string getCustomData() const { return reading("custom_data").content; }
    void setCustomData(const std::string &data) { order("set_custom_data", {data}); }
    Mode getMode() const { return MODE_SIMULATION; }
    void setMode(Mode mode, const char *) { order("set_mode", {int(mode)}); }
    bool getSupervisor() const { return false; }
    bool getSynchronization() const { return true; }

    virtual void batterySensorEnable(int samplingPeriod) { order("enable_battery", {samplingPeriod}); }
    virtual void batterySensorDisable() { order("enable_battery", {0}); }
    int batterySensorGetSamplingPeriod() const { return int(reading("battery_period_ms").number()); }
    double batterySensorGetValue() const { return reading("battery").number(); }

    // A game has no window, so nothing comes from one and nothing hears.
    Keyboard *getKeyboard() { return &mKeyboard; }
    UserInputEvent waitForUserInputEvent(UserInputEvent, int) { return EVENT_NO_EVENT; }
    void wwiSend(const char *, int) {}
    void wwiSendText(const std::string &) {}
    std::string wwiReceiveText() { return ""; }
    const char *wwiReceive(int *size) {
      *size = 0;
      return nullptr;
    }

    // For a name that the robot lacks, these warn and return a null pointer.
    int getNumberOfDevices() const { return int(reading("device_count").number()); }
    Device *getDeviceByIndex(int index) { return index >= 0 && index < getNumberOfDevices() ? deviceOf(index + 1) : nullptr; }
    Device *getDevice(const std::string &name) { return deviceNamed(name, ""); }
    Accelerometer *getAccelerometer(const std::string &name) { return static_cast<Accelerometer *>(deviceNamed(name, "ACCELEROMETER")); }
    Camera *getCamera(const std::string &name) { return static_cast<Camera *>(deviceNamed(name, "CAMERA")); }
    DistanceSensor *getDistanceSensor(const std::string &name) { return static_cast<DistanceSensor *>(deviceNamed(name, "DISTANCE_SENSOR")); }
    Emitter *getEmitter(const std::string &name) { return static_cast<Emitter *>(deviceNamed(name, "EMITTER")); }
    GPS *getGPS(const std::string &name) { return static_cast<GPS *>(deviceNamed(name, "GPS")); }
    Gyro *getGyro(const std::string &name) { return static_cast<Gyro *>(deviceNamed(name, "GYRO")); }
    InertialUnit *getInertialUnit(const std::string &name) { return static_cast<InertialUnit *>(deviceNamed(name, "INERTIAL_UNIT")); }
    LED *getLED(const std::string &name) { return static_cast<LED *>(deviceNamed(name, "LED")); }
    Lidar *getLidar(const std::string &name) { return static_cast<Lidar *>(deviceNamed(name, "LIDAR")); }
    Motor *getMotor(const std::string &name) { return static_cast<Motor *>(deviceNamed(name, "ROTATIONAL_MOTOR")); }
    PositionSensor *getPositionSensor(const std::string &name) { return static_cast<PositionSensor *>(deviceNamed(name, "POSITION_SENSOR")); }
    Receiver *getReceiver(const std::string &name) { return static_cast<Receiver *>(deviceNamed(name, "RECEIVER")); }
    Speaker *getSpeaker(const std::string &name) { return static_cast<Speaker *>(deviceNamed(name, "SPEAKER")); }

  protected:
    // A subclass may override these, to be given devices of its own subclasses.
    virtual Accelerometer *createAccelerometer(const std::string &name) const { return new Accelerometer(name); }
    virtual Camera *createCamera(const std::string &name) const { return new Camera(name); }
    virtual DistanceSensor *createDistanceSensor(const std::string &name) const { return new DistanceSensor(name); }
    virtual Emitter *createEmitter(const std::string &name) const { return new Emitter(name); }
    virtual GPS *createGPS(const std::string &name) const { return new GPS(name); }
    virtual Gyro *createGyro(const std::string &name) const { return new Gyro(name); }
    virtual InertialUnit *createInertialUnit(const std::string &name) const { return new InertialUnit(name); }
    virtual LED *createLED(const std::string &name) const { return new LED(name); }
    virtual Lidar *createLidar(const std::string &name) const { return new Lidar(name); }
    virtual Motor *createMotor(const std::string &name) const { return new Motor(name); }
    virtual PositionSensor *createPositionSensor(const std::string &name) const { return new PositionSensor(name); }
    virtual Receiver *createReceiver(const std::string &name) const { return new Receiver(name); }
    virtual Speaker *createSpeaker(const std::string &name) const { return new Speaker(name); }

  private:
    static Robot *&instance() {
      static Robot *robot = nullptr;
      return robot;
    }
    static botyard::Value reading(const char *name) { return botyard::Link::get().read(botyard::kRobot, name); }
    static botyard::Value ask(const char *name, botyard::Arguments arguments) {
      return botyard::Link::get().ask(botyard::kRobot, name, arguments);
    }
    static void order(const char *name, botyard::Arguments arguments = {}) {
      botyard::Link::get().order(botyard::kRobot, name, arguments);
    }
    static int finishStep(const botyard::Value &answer) {
      for (Device *device : Device::all())
        device->renewBuffers();
      botyard::aheadNs() = static_cast<long long>(answer.number(1) * 1e9);
      return int(answer.number());
    }

    Device *deviceNamed(const std::string &name, const std::string &node) {
      for (const Handle &handle : mHandles)
        if (handle.device->getName() == name && (node.empty() || handle.node == node))
          return handle.device;
      const int tag = int(ask("find", {name, node}).number());
      return tag ? deviceOf(tag) : nullptr;
    }

    Device *deviceOf(int tag) {
      for (const Handle &handle : mHandles)
        if (handle.device->getTag() == tag)
          return handle.device;
      const std::string node = botyard::Link::get().ask(tag, "node").content;
      mHandles.push_back({createDevice(node, botyard::Link::get().ask(tag, "name").content), node});
      return mHandles.back().device;
    }

    Device *createDevice(const std::string &node, const std::string &name) const {
      if (node == "ACCELEROMETER") return createAccelerometer(name);
      if (node == "CAMERA") return createCamera(name);
      if (node == "DISTANCE_SENSOR") return createDistanceSensor(name);
      if (node == "EMITTER") return createEmitter(name);
      if (node == "GPS") return createGPS(name);
      if (node == "GYRO") return createGyro(name);
      if (node == "INERTIAL_UNIT") return createInertialUnit(name);
      if (node == "LED") return createLED(name);
      if (node == "LIDAR") return createLidar(name);
      if (node == "ROTATIONAL_MOTOR") return createMotor(name);
      if (node == "POSITION_SENSOR") return createPositionSensor(name);
      if (node == "RECEIVER") return createReceiver(name);
      return createSpeaker(name);
    }

    // Devices are never deleted, since a team's globals may outlive its robot and still use them.
    struct Handle {
      Device *device;
      std::string node;
    };
    std::vector<Handle> mHandles;
    Keyboard mKeyboard;
  };
}  // namespace webots
