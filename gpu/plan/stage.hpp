#pragma once

#include <map>
#include <memory>

#include "gpu/device/device_image.hpp"
#include "gpu/plan/declaration.hpp"
#include "gpu/plan/rearrange.hpp"
#include "gpu/plan/shape.hpp"

namespace ks {

// A plan's arrays on a device, for one job: the job's own in contract 1, and else arrays in the
// described layouts, with the input already in them.
class Stage {
 public:
  // `in` and `out` are the job's, or those of one pass. Throws Refusal, naming the line, for an
  // array that cannot be made.
  Stage(const Declaration& declaration, const Job& job, const View& in, const View& out,
        const Names& names);

  [[nodiscard]] const View& view_of(const std::string& name) const;
  // Also adds to `steps` whatever must run before a launch reads the texture.
  u64 texture_of(const std::string& name, std::vector<Staging::Step>& steps);
  // An array with these bytes, which lasts as long as the stage.
  View table_of(const std::vector<std::byte>& bytes);
  // Those that the plan states.
  [[nodiscard]] std::vector<Staging::Step> fills() const;
  // The start and the length of each array, and of the margins of those that the job guards.
  [[nodiscard]] std::vector<u64> ranges() const;
  [[nodiscard]] std::vector<NamedArray> arrays() const;

  // As in Staging.
  void refresh() const;
  void deliver() const;
  void adopt_output() const;

 private:
  struct Array {
    const PlannedArray* plan;
    Pixels pixels;
    std::optional<double> fill;
    std::optional<Image> list;
  };

  void make(const PlannedArray& plan, const Shape& shape, const Names& names);
  View allocate(const Layout& layout);
  [[nodiscard]] const Array& array_named(const std::string& name) const;
  [[nodiscard]] Pixels of_job(const View& view) const;
  void clear_border(const Array& array) const;

  const Device& device_;
  Job job_;
  int border_;
  std::string delivered_;  // the array that the job's output is a copy of
  std::vector<Array> arrays_;
  std::vector<DeviceImage> memory_;
  std::vector<SharedTexture> textures_;
};

// The bytes on either side of a guarded array: whole rows, and a multiple of what a texture's start
// must be aligned to.
std::size_t guard_margin(const Layout& layout);

// Runs `work`, and puts the file and the line, unless that is 0, before a Refusal's message.
void naming_line(const Declaration& declaration, int line, const std::function<void()>& work);

}  // namespace ks
