// The system's clocks, made to run as they would beside Webots, where a game is played in real time.
// It is no part of Webots' API. python/controller/clocks.py does the same.
//
// A program's own definitions come before those in the C library, so `std::chrono` uses these too.
#pragma once

#include <cstdlib>

namespace webots {
  namespace botyard {
    // How far Erebus's real time has gained on this machine's. Only the thread that steps sees it.
    inline long long &aheadNs() {
      static thread_local long long ahead = 0;
      return ahead;
    }

#if defined(__GLIBC__) && defined(__LP64__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
    struct Time {
      long seconds, parts;
    };
    const long kBillion = 1000000000;
    const int kRealClock = 0, kProcessClock = 2, kThreadClock = 3;

    void *findSymbol(void *where, const char *name) __asm__("dlsym");
    template<class Function> Function *original(Function *, const char *name) {
      return reinterpret_cast<Function *>(findSymbol(reinterpret_cast<void *>(-1L), name));  // RTLD_NEXT
    }

    inline Time shifted(Time time, long long ns) {
      const long long parts = time.parts + ns % kBillion + kBillion;
      return {long(time.seconds + ns / kBillion + parts / kBillion - 1), long(parts % kBillion)};
    }

    int readClock(int clock, Time *time) __asm__("clock_gettime");
    __attribute__((weak)) int readClock(int clock, Time *time) {
      static const auto read = original(readClock, "clock_gettime");
      const int status = read(clock, time);
      if (status == 0 && clock >= 0 && clock != kProcessClock && clock != kThreadClock)
        *time = shifted(*time, aheadNs());
      return status;
    }

    int readMicroseconds(Time *time, void *) __asm__("gettimeofday");
    __attribute__((weak)) int readMicroseconds(Time *time, void *) {
      if (time && readClock(kRealClock, time) == 0)
        time->parts /= 1000;
      return 0;
    }

    long readSeconds(long *seconds) __asm__("time");
    __attribute__((weak)) long readSeconds(long *seconds) {
      Time time = {0, 0};
      readClock(kRealClock, &time);
      return seconds ? *seconds = time.seconds : time.seconds;
    }

    // A deadline is by the clocks above, and the system must be told it by its own.
    int waitUntil(void *condition, void *lock, int clock, const Time *end) __asm__("pthread_cond_clockwait");
    __attribute__((weak)) int waitUntil(void *condition, void *lock, int clock, const Time *end) {
      static const auto wait = original(waitUntil, "pthread_cond_clockwait");
      const Time own = shifted(*end, -aheadNs());
      return wait(condition, lock, clock, &own);
    }

    int waitUntilDate(void *condition, void *lock, const Time *end) __asm__("pthread_cond_timedwait");
    __attribute__((weak)) int waitUntilDate(void *condition, void *lock, const Time *end) {
      static const auto wait = original(waitUntilDate, "pthread_cond_timedwait");
      const Time own = shifted(*end, -aheadNs());
      return wait(condition, lock, &own);
    }
#endif
  }  // namespace botyard
}  // namespace webots
