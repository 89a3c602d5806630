#pragma once

#include "Device.hpp"

namespace webots {
  // It makes no sound, and has always finished.
  class Speaker : public Device {
  public:
    explicit Speaker(const std::string &name) : Device(name, "SPEAKER") {}
    static void playSound(Speaker *, Speaker *, const std::string &, double, double, double, bool) {}
    void speak(const std::string &, double) {}
    void stop(const std::string &) {}
    bool isSoundPlaying(const std::string &) const { return false; }
    bool isSpeaking() const { return false; }
    std::string getEngine() const { return text("engine"); }
    bool setEngine(const std::string &engine) { return engine == getEngine(); }
    std::string getLanguage() const { return text("language"); }
    bool setLanguage(const std::string &language) {
      order("set_language", {language});
      return true;
    }
  };
}  // namespace webots
