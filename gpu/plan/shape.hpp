#pragma once

#include "gpu/plan/plan.hpp"
#include "gpu/source/expression.hpp"

namespace ks {

// A described array in one case.
struct Shape {
  Layout layout;   // as the kernel has it, with the planes one below the other
  int planes = 1;  // of colour
  bool is_list = false;

  // As it is shown and saved.
  [[nodiscard]] Layout picture() const {
    return {layout.type, layout.width, layout.height / planes, layout.channels * planes};
  }
  [[nodiscard]] OutputKind kind() const { return is_list ? OutputKind::series : OutputKind::image; }
};

// Which of an array's sides mean what, whatever the case.
struct Axes {
  std::string rows = "1";
  std::string columns;
  int channels = 1;
  int planes = 1;
};

// Throws Refusal for sides that are no list, plane or colour image.
Axes axes_of(const PlannedArray& array);

// Throws Refusal, naming the array, for a size that is empty or past the limit.
Shape shape_of(const PlannedArray& array, SampleType image_type, const Names& names);

}  // namespace ks
