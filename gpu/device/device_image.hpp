#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "gpu/core/image.hpp"
#include "gpu/device/device.hpp"

namespace ks {

// A copy of an array that is on the device. Waits.
Image downloaded(const Device& device, const View& view);

// An array on a device, laid out as an Image is. Dropping one never waits for a kernel.
class DeviceImage {
 public:
  // Throws Refusal, with the size, when the device's memory is short. `margin` more bytes belong to
  // it on either side.
  DeviceImage(const Device& device, const Layout& layout, std::size_t margin = 0);
  DeviceImage(const Device& device, const Image& image) : DeviceImage(device, image.layout()) {
    upload(image);
  }

  [[nodiscard]] const View& view() const { return view_; }
  void upload(const Image& image) { device_->upload(view_.data, image.view().data, view_.bytes()); }
  // Both wait for the device.
  [[nodiscard]] Image download() const { return downloaded(*device_, view_); }
  void download_into(Image& image) const {
    device_->download(image.view().data, view_.data, view_.bytes());
  }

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

// Calls `bind` with a new array, on the device or, if that is null, on the host. The launch that it
// returns keeps the array alive.
Launch with_scratch(const Device* device, const Layout& layout,
                    const std::function<Launch(const View&)>& bind);

// Plain values as an array on the GPU.
template <class Value>
SharedDeviceImage table_on_device(const Device& device, const std::vector<Value>& values) {
  Image table({SampleType::u8, static_cast<int>(values.size() * sizeof(Value)), 1});
  std::memcpy(table.row(0).data(), values.data(), table.row(0).size());
  return on_device(device, table);
}

}  // namespace ks
