#pragma once

#include <memory>

#include "gpu/core/image.hpp"
#include "gpu/device/card.hpp"

namespace ks {

// An array on the card, laid out as an Image is. It is allocated and freed in the order of the
// card's stream, so dropping one never waits for a kernel.
class DeviceImage {
 public:
  // Throws Refusal, with the size, when the card's memory is short. `margin` more bytes belong to
  // it on either side.
  DeviceImage(const Card& card, const Layout& layout, std::size_t margin = 0);
  DeviceImage(const Card& card, const Image& image);

  [[nodiscard]] const View& view() const { return view_; }
  void upload(const Image& image);
  // Both wait for the card's stream.
  [[nodiscard]] Image download() const;
  void download_into(Image& image) const;

 private:
  struct Free {
    cudaStream_t stream;
    void operator()(void* memory) const { cudaFreeAsync(memory, stream); }
  };

  const Card* card_;
  std::unique_ptr<void, Free> memory_;
  View view_;
};

using SharedDeviceImage = std::shared_ptr<DeviceImage>;

template <class Source>
SharedDeviceImage on_card(const Card& card, const Source& layout_or_image) {
  return std::make_shared<DeviceImage>(card, layout_or_image);
}

}  // namespace ks
