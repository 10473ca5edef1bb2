#pragma once

#include "ui/gl/bridge.hpp"
#include "ui/gl/painter.hpp"
#include "ui/scene.hpp"
#include "ui/view_state.hpp"

namespace ks {

// A layer, and the stored values that it shows.
struct Side {
  Layer layer;
  const Image* values = nullptr;
  bool has_own_range = false;  // its samples are not in the input's units
};

// Keeps the scene's input and results in textures.
class Pictures {
 public:
  Pictures(const Machine& machine, bool allow_interop) : bridge_(machine, allow_interop) {}

  void update(const Scene& scene);

  [[nodiscard]] const Bridge& bridge() const { return bridge_; }
  // Why the scene cannot be shown, or nothing.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] Side input_side(const Scene& scene, const ViewState& view) const;
  // The input, until there is a result.
  [[nodiscard]] Side output_side(const Scene& scene, const ViewState& view) const;

 private:
  void show_result(const Result& result);

  Bridge bridge_;
  std::optional<SharedTexture> input_;
  std::optional<SharedTexture> output_;
  std::optional<SharedTexture> derived_;
  // Weak, because a result that is held keeps its buffer from being used again.
  std::weak_ptr<const Input> shown_input_;
  std::weak_ptr<const Result> shown_result_;
  std::weak_ptr<const Image> shown_derived_;
  std::string problem_;
};

}  // namespace ks
