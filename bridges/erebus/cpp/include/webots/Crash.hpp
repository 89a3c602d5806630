// When a signal kills the program, this writes its stack down for cpp/backtrace.py to put into words.
// It is no part of Webots' API. The C library's headers would take common names, so none is included.
#pragma once

#include <cstdio>
#include <cstdlib>

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__aarch64__)) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
namespace webots {
  namespace botyard {
    struct SignalAction {
      void (*handler)(int);
      unsigned long mask[16];
      unsigned flags;
      void (*restorer)();
    };
    struct SignalStack {
      void *memory;
      int flags;
      std::size_t size;
    };
    struct LoadedFile {
      const char *name, *base, *symbol, *symbolAddress;
    };

    int setSignalAction(int signal, const SignalAction *action, SignalAction *old) __asm__("sigaction");
    int setSignalStack(const SignalStack *stack, SignalStack *old) __asm__("sigaltstack");
    int raiseSignal(int signal) __asm__("raise");
    int listFrames(const char **frames, int most) __asm__("backtrace");
    int findLoadedFile(const char *address, LoadedFile *file) __asm__("dladdr");
    int createFile(const char *name, unsigned mode) __asm__("creat");
    long writeBytes(int file, const char *bytes, std::size_t size) __asm__("write");

    // A line has an address within a program or library, and its name. The heap may be broken by now.
    inline void writeStack(int signal) {
      const int kMostFrames = 256, kOwnFrames = 2, kElfType = 16, kElfFixed = 2;
      const char *frames[kMostFrames], *name = std::getenv("BOTYARD_EREBUS_STACK");
      const int count = listFrames(frames, kMostFrames), out = name ? createFile(name, 0600) : -1;
      for (int index = kOwnFrames; index < count; ++index) {
        const char *address = frames[index] - (index > kOwnFrames);  // a caller's is just past its call
        LoadedFile file;
        if (!findLoadedFile(address, &file))
          continue;
        const std::size_t base = file.base[kElfType] == kElfFixed ? 0 : std::size_t(file.base);
        char line[4200];
        writeBytes(out, line, std::snprintf(line, sizeof line, "%zx %.4096s\n", std::size_t(address) - base, file.name));
      }
      raiseSignal(signal);
    }

    inline bool catchCrashes() {
      const unsigned kOnOwnStack = 0x08000000, kOnlyOnce = 0x80000000;
      const int kFatal[] = {4, 5, 6, 7, 8, 11};  // SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV
      static char memory[65536];                 // for when the stack has overflowed
      const char *frame;
      listFrames(&frame, 1);  // its first call loads a library
      SignalStack stack;
      if (setSignalStack(nullptr, &stack) == 0 && !stack.memory) {
        stack = {memory, 0, sizeof memory};
        setSignalStack(&stack, nullptr);
      }
      for (int signal : kFatal) {
        SignalAction old, action = {writeStack, {}, kOnOwnStack | kOnlyOnce, nullptr};
        if (setSignalAction(signal, nullptr, &old) == 0 && !old.handler)  // a sanitizer's stays
          setSignalAction(signal, &action, nullptr);
      }
      return true;
    }
    static const bool kCatchesCrashes = catchCrashes();
  }  // namespace botyard
}  // namespace webots
#endif
