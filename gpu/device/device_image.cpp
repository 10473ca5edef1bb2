#include "gpu/device/device_image.hpp"

namespace ks {

DeviceImage::DeviceImage(const Device& device, const Layout& layout, std::size_t margin)
    : device_(&device),
      memory_(device.allocate(layout.bytes() + 2 * margin), Free{&device}),
      view_{layout, memory_.get() + margin} {}

DeviceImage::DeviceImage(const Device& device, const Image& image)
    : DeviceImage(device, image.layout()) {
  upload(image);
}

void DeviceImage::upload(const Image& image) {
  device_->upload(view_.data, image.view().data, view_.bytes());
}

Image DeviceImage::download() const {
  Image image(view_);
  download_into(image);
  return image;
}

void DeviceImage::download_into(Image& image) const {
  device_->download(image.view().data, view_.data, view_.bytes());
}

}  // namespace ks
