#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gpu/device/card.hpp"
#include "ui/gl/objects.hpp"

namespace ks {

// A texture and its registration with CUDA, which is made once and lasts as long as it does.
struct InteropTexture {
  explicit InteropTexture(const Layout& layout) : texture(layout) {}

  GlTexture texture;
  std::unique_ptr<cudaGraphicsResource, decltype(&cudaGraphicsUnregisterResource)> resource{
      nullptr, cudaGraphicsUnregisterResource};
};

// Gets pixels into textures: through CUDA-GL interop where that works, else through the host.
// Only for the OpenGL thread.
class Bridge {
 public:
  Bridge(const Machine& machine, bool allow_interop);

  [[nodiscard]] bool has_interop() const { return why_no_interop_.empty(); }
  [[nodiscard]] const std::string& why_no_interop() const { return why_no_interop_; }

  // Both replace the texture if its shape is another. RGB is padded to RGBA.
  void show(const View& on_host, std::optional<InteropTexture>& slot);
  // Needs interop. Returns false if that has just failed, and is off from now on. Given the owner
  // of the pixels, it does not wait for the copy, and keeps the owner until `finish`.
  bool show_from_card(const View& on_card, std::optional<InteropTexture>& slot,
                      std::shared_ptr<const void> owner = nullptr);
  // Waits for the copy that is under way, if any. Returns false without interop.
  bool finish();

 private:
  bool start_copy(const View& source, InteropTexture& shared);
  bool give_up(const CudaError& error);

  std::string why_no_interop_;
  std::optional<Stream> stream_;  // its own, so that showing never waits for a kernel
  std::shared_ptr<const void> being_copied_;
};

}  // namespace ks
