#pragma once

#include "Device.hpp"

namespace webots {
  typedef struct {
    int id;
    double position[3], orientation[4], size[2];
    int position_on_image[2], size_on_image[2], number_of_colors;
    double *colors;
    char *model;
  } CameraRecognitionObject;

  class Camera : public botyard::Sensor {
  public:
    explicit Camera(const std::string &name) : Sensor(name, "CAMERA"), mWidth(whole("width")), mHeight(whole("height")) {}

    // Rows from the top, each pixel blue, green, red and alpha.
    const unsigned char *getImage() const { return mImage.get<unsigned char>(getTag()); }
    static unsigned char imageGetBlue(const unsigned char *image, int width, int x, int y) { return at(image, width, x, y, 0); }
    static unsigned char imageGetGreen(const unsigned char *image, int width, int x, int y) { return at(image, width, x, y, 1); }
    static unsigned char imageGetRed(const unsigned char *image, int width, int x, int y) { return at(image, width, x, y, 2); }
    static unsigned char imageGetGray(const unsigned char *image, int width, int x, int y) {
      return (at(image, width, x, y, 0) + at(image, width, x, y, 1) + at(image, width, x, y, 2)) / 3;
    }
    static unsigned char imageGetGrey(const unsigned char *image, int width, int x, int y) { return imageGetGray(image, width, x, y); }

    // Returns 0, or -1 if it could not be saved.
    int saveImage(const std::string &filename, int quality) const {
      const botyard::Value encoded = botyard::Link::get().ask(getTag(), "encode", {filename, quality});
      std::FILE *file = encoded.isNothing() ? nullptr : std::fopen(filename.c_str(), "wb");
      if (!file)
        return -1;
      const bool isWritten = std::fwrite(encoded.content.data(), encoded.content.size(), 1, file) == 1;
      return std::fclose(file) == 0 && isWritten ? 0 : -1;
    }

    int getWidth() const { return mWidth; }
    int getHeight() const { return mHeight; }
    double getNear() const { return real("near"); }
    double getFov() const { return real("fov"); }
    double getMinFov() const { return real("min_fov"); }
    double getMaxFov() const { return real("max_fov"); }
    virtual void setFov(double fov) { order("set_fov", {fov}); }
    double getExposure() const { return real("exposure"); }
    void setExposure(double exposure) { order("set_exposure", {exposure}); }

    // Erebus's cameras have neither focus nor recognition.
    double getFocalLength() const { return real("focus"); }
    double getFocalDistance() const { return real("focus"); }
    double getMinFocalDistance() const { return real("focus"); }
    double getMaxFocalDistance() const { return real("focus"); }
    virtual void setFocalDistance(double) { lack("focus"); }
    bool hasRecognition() const { return false; }
    void recognitionEnable(int) { lack("recognition"); }
    void recognitionDisable() { lack("recognition"); }
    int getRecognitionSamplingPeriod() const { return 0; }
    int getRecognitionNumberOfObjects() const { return 0; }
    const CameraRecognitionObject *getRecognitionObjects() const { return nullptr; }
    bool hasRecognitionSegmentation() const { return false; }
    void enableRecognitionSegmentation() { lack("recognition"); }
    void disableRecognitionSegmentation() { lack("recognition"); }
    bool isRecognitionSegmentationEnabled() const { return false; }
    const unsigned char *getRecognitionSegmentationImage() const { return nullptr; }
    int saveRecognitionSegmentationImage(const std::string &, int) const { return -1; }

  private:
    static unsigned char at(const unsigned char *image, int width, int x, int y, int channel) {
      return image ? image[4 * (y * width + x) + channel] : 0;
    }
    void lack(const std::string &feature) const { order("lack", {feature}); }
    void renewBuffers() override { renew({&mImage}); }

    int mWidth, mHeight;
    mutable botyard::Buffer mImage{"image", false};
  };
}  // namespace webots
