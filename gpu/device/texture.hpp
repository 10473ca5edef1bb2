#pragma once

#include "gpu/core/plane.hpp"
#include "gpu/device/check.hpp"

namespace ks {

// A texture object over a grey plane on the card: no filtering, and edge pixels repeat outwards.
class TextureObject {
 public:
  explicit TextureObject(const View& plane) {
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {
        plane.data,
        {8 * static_cast<int>(size_of(plane.type)), 0, 0, 0,
         is_float(plane.type) ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned},
        static_cast<std::size_t>(plane.width),
        static_cast<std::size_t>(plane.height),
        plane.pitch()};
    cudaTextureDesc reading{};
    reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
    check(cudaCreateTextureObject(&handle_, &resource, &reading, nullptr), "create a texture");
  }
  ~TextureObject() { cudaDestroyTextureObject(handle_); }
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;

  [[nodiscard]] cudaTextureObject_t get() const { return handle_; }

 private:
  cudaTextureObject_t handle_ = 0;
};

}  // namespace ks
