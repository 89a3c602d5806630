// OpenCV's own header, with its windows made harmless: none opens, and no call waits for a key.
// A program's own definitions come before those in the library.
#pragma once
#pragma GCC system_header

#include_next <opencv2/highgui.hpp>

#include "../webots/Link.hpp"

namespace cv {
  // Hands the picture to the game, if anything there wants to show it.
  inline void imshow(const String &title, InputArray picture) {
    using namespace webots::botyard;
    if (!Link::get().read(kRobot, "shows_windows").number())
      return;
    const Mat mat = picture.getMat().clone();
    const char *const types[] = {"u1", "i1", "u2", "i2", "i4", "f4", "f8", "f2"};
    const double sizes[] = {double(mat.rows), double(mat.cols), double(mat.channels())};
    Value shape(sizes, (mat.channels() == 1 ? 2 : 3) * sizeof(double));
    shape.kind = 'l';
    const Value pixels(mat.data, mat.total() * mat.elemSize());
    Link::get().order(kRobot, "show_window", {std::string(title), std::string(types[mat.depth() % 8]), shape, pixels});
  }

  inline int waitKey(int) { return -1; }
  inline int waitKeyEx(int) { return -1; }
  inline int pollKey() { return -1; }
  inline int startWindowThread() { return 0; }
  inline void namedWindow(const String &, int) {}
  inline void destroyWindow(const String &) {}
  inline void destroyAllWindows() {}
  inline void moveWindow(const String &, int, int) {}
  inline void resizeWindow(const String &, int, int) {}
  inline void resizeWindow(const String &, const Size &) {}
  inline void setWindowTitle(const String &, const String &) {}
  inline void setWindowProperty(const String &, int, double) {}
  inline double getWindowProperty(const String &, int) { return 1; }
  inline void setMouseCallback(const String &, MouseCallback, void *) {}
  inline int createTrackbar(const String &, const String &, int *, int, TrackbarCallback, void *) { return 1; }
  inline void setTrackbarPos(const String &, const String &, int) {}
  inline int getTrackbarPos(const String &, const String &) { return 0; }
}  // namespace cv
