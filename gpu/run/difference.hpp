#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/core/filter.hpp"

namespace ks {

// A pixel, or with y = 0 a column of a surface or an index of a series.
struct Place {
  int x = 0;
  int y = 0;
  bool operator==(const Place&) const = default;
};

// "(3, 7)", "column 3" or "index 3"
std::string place_text(OutputKind kind, Place place);

// Calls `found` in reading order for each output that differs, with its largest error, which is
// infinite where one side is NaN. Samples match when they are ==, both NaN, or within the filter's
// stated tolerance or the leniency.
void for_each_difference(const Task& task, const Image& expected, const Image& actual,
                         const std::function<void(Place, double error)>& found,
                         const Leniency& leniency = {});

// Whether `for_each_difference` would find this output.
bool differs_at(const Task& task, const Image& expected, const Image& actual, Place place,
                const Leniency& leniency = {});

// Where two outputs of a task differ, at every scale.
class Difference {
 public:
  Difference(SharedTask task, SharedImage expected, SharedImage actual,
             const Leniency& leniency = {});

  [[nodiscard]] const Task& task() const { return *task_; }
  [[nodiscard]] const SharedImage& expected() const { return expected_; }
  [[nodiscard]] const SharedImage& actual() const { return actual_; }
  [[nodiscard]] u64 count() const { return count_; }

  // A cell of level n stands for 2ⁿ × 2ⁿ outputs, and is set if any of them differs. So no
  // difference is lost by zooming out. The last level is one cell.
  [[nodiscard]] int levels() const { return static_cast<int>(cells_.size()); }
  [[nodiscard]] Plane<const u8> cells(int level) const {
    return cells_[static_cast<std::size_t>(level)].plane<u8>();
  }

  // The nearest in reading order, going round at the end; from nowhere, the first or the last.
  [[nodiscard]] std::optional<Place> next(std::optional<Place> from, bool backwards) const;

 private:
  SharedTask task_;
  SharedImage expected_;
  SharedImage actual_;
  u64 count_ = 0;
  std::vector<Image> cells_;
};

}  // namespace ks
