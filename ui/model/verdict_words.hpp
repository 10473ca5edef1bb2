#pragma once

#include "ui/model/chosen.hpp"
#include "ui/model/kernel_file.hpp"
#include "ui/model/live.hpp"

namespace ks {

// What the window says of the chosen variant, on the image and wherever else it tells the verdict.
struct VerdictWords {
  // Only `passed` may have a tick or be green.
  enum class Kind : u8 { waiting, unchecked, passed, differs, has_finding, cannot_run, has_errors };

  Kind kind;
  std::string words;
  std::string detail;
};

VerdictWords verdict_words(const Live& live, const Chosen& chosen, const Kernels& kernels);

}  // namespace ks
