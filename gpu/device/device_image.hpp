#pragma once

#include <memory>

#include "gpu/core/image.hpp"
#include "gpu/device/device.hpp"

namespace ks {

// An array on a device, laid out as an Image is. Dropping one never waits for a kernel.
class DeviceImage {
 public:
  // Throws Refusal, with the size, when the device's memory is short. `margin` more bytes belong to
  // it on either side.
  DeviceImage(const Device& device, const Layout& layout, std::size_t margin = 0);
  DeviceImage(const Device& device, const Image& image);

  [[nodiscard]] const View& view() const { return view_; }
  void upload(const Image& image);
  // Both wait for the device.
  [[nodiscard]] Image download() const;
  void download_into(Image& image) const;

 private:
  struct Free {
    const Device* device;
    void operator()(std::byte* memory) const { device->release(memory); }
  };

  const Device* device_;
  std::unique_ptr<std::byte, Free> memory_;
  View view_;
};

using SharedDeviceImage = std::shared_ptr<DeviceImage>;

template <class Source>
SharedDeviceImage on_device(const Device& device, const Source& layout_or_image) {
  return std::make_shared<DeviceImage>(device, layout_or_image);
}

}  // namespace ks
