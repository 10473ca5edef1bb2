#pragma once

#include "gpu/core/filter.hpp"

// A user's kernel may list only some sample types. The input is then converted for the whole task,
// so that the kernel, its rivals and the reference all get the same samples.
namespace ks {

struct Conversion {
  SampleType type;
  std::string note;  // "converted from u8 to f32 for mine.cu, so white is 1"
};

// To a type that the variants and the filter's reference take; where they have none in common, the
// earlier variants decide. Nothing if the input will do, or if converting would clip it.
std::optional<Conversion> conversion_for(const Input& input, const Filter& filter,
                                         std::vector<const Variant*> variants);

// Rounded and clamped if need be.
Image with_same_white(const Image& image, SampleType type);
// In an image white stays white, and series keep their numbers.
SharedInput converted(const Input& input, const Conversion& conversion);

// The task on the conversion of its input, with its threshold scaled as the samples are.
SharedTask on_converted(const Task& task, SharedInput input);

// Stands in for `filter` in `plan_task`, and gives that filter's tasks, converted where need be.
Filter converting_for(const Filter& filter, const std::vector<const Variant*>& variants);

}  // namespace ks
