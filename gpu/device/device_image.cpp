#include "gpu/device/device_image.hpp"

#include <format>

#include "gpu/core/errors.hpp"
#include "gpu/core/text.hpp"

namespace ks {

DeviceImage::DeviceImage(const Card& card, const Layout& layout, std::size_t margin)
    : card_(&card), memory_(nullptr, Free{card.stream()}) {
  void* memory = nullptr;
  const cudaError_t status = cudaMallocAsync(&memory, layout.bytes() + 2 * margin, card.stream());
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "count the card's memory");
    throw Refusal(std::format("this needs {} more of the card's memory, and only {} is free",
                              bytes_text(layout.bytes()), bytes_text(free)));
  }
  check(status, "allocate memory");
  memory_.reset(memory);
  view_ = {layout, static_cast<std::byte*>(memory) + margin};
}

DeviceImage::DeviceImage(const Card& card, const Image& image) : DeviceImage(card, image.layout()) {
  upload(image);
}

void DeviceImage::upload(const Image& image) {
  check(cudaMemcpyAsync(view_.data, image.view().data, view_.bytes(), cudaMemcpyHostToDevice,
                        card_->stream()),
        "copy to the card");
  card_->wait();
}

Image DeviceImage::download() const {
  Image image(view_);
  download_into(image);
  return image;
}

void DeviceImage::download_into(Image& image) const {
  check(cudaMemcpyAsync(image.view().data, view_.data, view_.bytes(), cudaMemcpyDeviceToHost,
                        card_->stream()),
        "copy from the card");
  card_->wait();
}

}  // namespace ks
