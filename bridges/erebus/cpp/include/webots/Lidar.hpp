#pragma once

#include "Device.hpp"

namespace webots {
  typedef struct {
    float x, y, z;
    int layer_id;
    float time;
  } LidarPoint;

  class Lidar : public botyard::Sensor {
  public:
    explicit Lidar(const std::string &name) : Sensor(name, "LIDAR"), mLayers(whole("layers")), mBeams(whole("beams")) {}

    // Layers from the top, each clockwise from behind.
    const float *getRangeImage() const { return mRanges.get<float>(getTag()); }
    const float *getLayerRangeImage(int layer) const { return layerOf(getRangeImage(), layer); }
    const LidarPoint *getPointCloud() const { return mCloud.get<LidarPoint>(getTag()); }
    const LidarPoint *getLayerPointCloud(int layer) const { return layerOf(getPointCloud(), layer); }
    void enablePointCloud() { order("enable_cloud", {1}); }
    void disablePointCloud() { order("enable_cloud", {0}); }
    bool isPointCloudEnabled() const { return whole("has_cloud") != 0; }

    int getNumberOfLayers() const { return mLayers; }
    int getHorizontalResolution() const { return mBeams; }
    int getNumberOfPoints() const { return mLayers * mBeams; }
    double getFov() const { return real("fov"); }
    double getVerticalFov() const { return real("vertical_fov"); }
    double getMinRange() const { return real("min_range"); }
    double getMaxRange() const { return real("max_range"); }
    double getFrequency() const { return real("frequency"); }
    double getMinFrequency() const { return real("min_frequency"); }
    double getMaxFrequency() const { return real("max_frequency"); }
    void setFrequency(double frequency) { order("set_frequency", {frequency}); }

  private:
    template<class T> const T *layerOf(const T *all, int layer) const {
      if (layer >= 0 && layer < mLayers)
        return all ? all + layer * mBeams : nullptr;
      order("layer_image", {layer});  // which says what layers there are
      return nullptr;
    }
    void renewBuffers() override {
      renew({&mRanges});
      if (isPointCloudEnabled())
        renew({&mCloud});
    }

    int mLayers, mBeams;
    mutable botyard::Buffer mRanges{"image", false}, mCloud{"cloud", false};
  };
}  // namespace webots
