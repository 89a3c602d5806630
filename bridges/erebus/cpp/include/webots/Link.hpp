// The way to the devices, which live in the game's process. It is no part of Webots' API.
// python/controller/wire.py describes the frames, and link.py does as this does.
//
// These headers include little, since a team's global named `map`, `index` or `link` would clash.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <string>
#include <vector>

#ifdef _WIN32
#include <io.h>
#endif

namespace webots {
  namespace botyard {
    const int kRobot = 0;
    const std::size_t kQueueBytes = 65536, kNameBytes = 28;

    template<class T> std::string bytesOf(T value) {
      return std::string(reinterpret_cast<const char *>(&value), sizeof value);
    }

    // An argument or an answer: nothing, a number, several numbers, bytes or text.
    struct Value {
      char kind;
      std::string content;

      Value() : kind('n') {}
      Value(int number) : kind('i'), content(bytesOf<double>(number)) {}
      Value(double number) : kind('d'), content(bytesOf(number)) {}
      Value(const std::string &text) : kind('s'), content(text) {}
      Value(const void *data, std::size_t size) : kind('b'), content(static_cast<const char *>(data), size) {}

      bool isNothing() const { return kind == 'n'; }
      double number(std::size_t index = 0) const {
        double number = 0;
        content.copy(reinterpret_cast<char *>(&number), sizeof number, index * sizeof number);
        return number;
      }
    };

    typedef std::initializer_list<Value> Arguments;

    // Orders wait for the next trip. A step also fetches the readings that were used since the last.
    class Link {
    public:
      // It is never destroyed, so a team's globals may use it while they are.
      static Link &get() {
        static Link *link = new Link;
        return *link;
      }

      Value ask(int tag, const char *name, Arguments arguments = {}) {
        Lock lock(mRequests);
        request(tag, name, true, arguments);
        exchange();
        return nextAnswer();
      }

      // A question with no arguments and a small answer, which is cheap to ask ahead of need.
      Value read(int tag, const char *name) {
        Lock lock(mRequests);
        for (Reading &reading : mKnown)
          if (reading.tag == tag && reading.name == name) {
            reading.isUsed = true;
            return reading.value;
          }
        mKnown.push_back({tag, name, ask(tag, name), true});
        return mKnown.back().value;
      }

      void order(int tag, const char *name, Arguments arguments = {}) {
        Lock lock(mRequests);
        keepReadings([tag](const Reading &reading) { return reading.tag != tag; });
        ++mChanges[tag];
        request(tag, name, false, arguments);
        if (mQueue.size() > kQueueBytes)
          flush();
      }

      Value step(const char *name, Arguments arguments = {}) {
        Lock lock(mRequests);
        request(kRobot, name, true, arguments);
        keepReadings([](const Reading &reading) { return reading.isUsed; });
        for (const Reading &reading : mKnown)
          request(reading.tag, reading.name.c_str(), true, {});
        std::fflush(stdout);
        exchange();
        const Value answer = nextAnswer();
        for (Reading &reading : mKnown) {
          reading.value = nextAnswer();
          reading.isUsed = false;
        }
        ++mSteps;
        return answer;
      }

      // It grows whenever what a device holds may have changed.
      long long version(int tag) const { return mSteps + mChanges[tag]; }

      void flush() {
        Lock lock(mRequests);
        if (mQueue.empty())
          return;
        const std::string frame = bytesOf<std::uint32_t>(mQueue.size()) + mQueue;
        mQueue.clear();
        std::fwrite(frame.data(), 1, frame.size(), mRequests);
        std::fflush(mRequests);
      }

    private:
      struct Reading {
        int tag;
        std::string name;
        Value value;
        bool isUsed;
      };

      // A stream's own lock, which one thread may take twice, keeps threads' calls apart.
      struct Lock {
        std::FILE *file;
#ifdef _WIN32
        explicit Lock(std::FILE *locked) : file(locked) { _lock_file(file); }
        ~Lock() { _unlock_file(file); }
#else
        explicit Lock(std::FILE *locked) : file(locked) { flockfile(file); }
        ~Lock() { funlockfile(file); }
#endif
      };

      Link() {
        const char *pipes = std::getenv("BOTYARD_EREBUS_PIPES");
        int reading, writing;
        if (pipes && std::sscanf(pipes, "%d,%d", &reading, &writing) == 2) {
          mAnswers = openPipe(reading, "rb");
          mRequests = openPipe(writing, "wb");
        }
        if (!mAnswers || !mRequests)
          fail("there is no game: start this program with `botyard erebus run`");
        std::atexit([] { get().flush(); });
      }

      static std::FILE *openPipe(int number, const char *mode) {
#ifdef _WIN32
        return _fdopen(_open_osfhandle(number, 0), mode);
#else
        return fdopen(number, mode);
#endif
      }

      static void fail(const char *message) {
        std::fprintf(stderr, "%s\n", message);
        std::fflush(stdout);
        std::_Exit(1);
      }

      template<class Test> void keepReadings(Test isKept) {
        for (std::size_t index = mKnown.size(); index-- > 0;)
          if (!isKept(mKnown[index]))
            mKnown.erase(mKnown.begin() + index);
      }

      void request(int tag, std::string name, bool isAnswered, Arguments arguments) {
        name.resize(kNameBytes);
        mQueue += bytesOf<std::uint16_t>(tag) + char(isAnswered) + char(arguments.size()) + name;
        for (const Value &value : arguments)
          mQueue += value.kind + std::string(3, 0) + bytesOf<std::uint32_t>(value.content.size()) + value.content;
      }

      void exchange() {
        flush();
        std::uint32_t size = 0;
        const bool hasSize = std::fread(&size, sizeof size, 1, mAnswers) == 1;
        mFrame.resize(size);
        if (!hasSize || std::fread(&mFrame[0], 1, size, mAnswers) != size)
          fail("the game has gone");
        mAt = 0;
      }

      Value nextAnswer() {
        Value value;
        std::uint32_t size = 0;
        mFrame.copy(reinterpret_cast<char *>(&size), sizeof size, mAt + 4);
        value.kind = mFrame[mAt];
        value.content = mFrame.substr(mAt + 8, size);
        mAt += 8 + size;
        return value;
      }

      std::FILE *mAnswers = nullptr, *mRequests = nullptr;
      std::string mQueue, mFrame;
      std::size_t mAt = 0;
      std::vector<Reading> mKnown;
      long long mSteps = 0, mChanges[256] = {};
    };

    // What a controller prints shows at once, and so survives a crash.
    inline int printByLines() {
      static const int status = std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
      return status;
    }
    static const int kPrintsByLines = printByLines();

    // Memory that a getter returns a pointer to. As in Webots it stays put, and each step renews it.
    class Buffer {
    public:
      // `isSmall` readings come along with a step. Others are fetched only when they are wanted.
      Buffer(const char *name, bool isSmall) : mName(name), mIsSmall(isSmall) {}

      template<class T> const T *get(int tag) {
        mIsHandedOut = true;
        renew(tag);
        return mIsNothing ? nullptr : reinterpret_cast<const T *>(mWords.data());
      }
      void keepFresh(int tag) {
        if (mIsHandedOut)
          renew(tag);
      }
      int doubles(int tag) { return get<double>(tag) ? int(mSize / sizeof(double)) : 0; }

    private:
      void renew(int tag) {
        Link &link = Link::get();
        if (mVersion == link.version(tag))
          return;
        mVersion = link.version(tag);
        const Value value = mIsSmall ? link.read(tag, mName) : link.ask(tag, mName);
        if ((mIsNothing = value.isNothing()))
          return;
        mSize = value.content.size();
        if (mWords.size() * sizeof(double) <= mSize)
          mWords.resize(mSize / sizeof(double) + 4);
        char *bytes = reinterpret_cast<char *>(mWords.data());
        bytes[value.content.copy(bytes, mSize)] = 0;
      }

      const char *mName;
      bool mIsSmall, mIsHandedOut = false, mIsNothing = true;
      long long mVersion = -1;
      std::size_t mSize = 0;
      std::vector<double> mWords;
    };
  }  // namespace botyard
}  // namespace webots
