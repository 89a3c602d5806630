#pragma once

namespace webots {
  // A game has no window, so no key is ever down.
  class Keyboard {
  public:
    enum { END = 312, HOME, LEFT, UP, RIGHT, DOWN, PAGEUP = 366, PAGEDOWN };
    enum { NUMPAD_HOME = 375, NUMPAD_LEFT, NUMPAD_UP, NUMPAD_RIGHT, NUMPAD_DOWN, NUMPAD_END = 382 };
    enum { KEY = 0xffff, SHIFT = 0x10000, CONTROL = 0x20000, ALT = 0x40000 };

    virtual ~Keyboard() {}
    virtual void enable(int samplingPeriod) { mSamplingPeriod = samplingPeriod; }
    virtual void disable() { mSamplingPeriod = 0; }
    int getSamplingPeriod() const { return mSamplingPeriod; }
    int getKey() const { return -1; }

  private:
    int mSamplingPeriod = 0;
  };
}  // namespace webots
