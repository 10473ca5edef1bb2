#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/core/input.hpp"
#include "gpu/core/text.hpp"

// The benchmarks' inputs. Each is made when its turn comes, since together they are large.
namespace ks {

using MakeInput = std::function<SharedInput()>;

MakeInput samples(const std::vector<std::string>& names);

// An 8-bit picture, cropped or mirrored to the size and scaled to the type's range.
MakeInput fitted(const SharedImage& picture, SampleType type, Size size);

MakeInput random_series(int first_length, int second_length, SampleType type = SampleType::f32);
// All the sums of an output tie, so none can be pruned.
MakeInput ramps(int length);
// With periods of about 6,300 and 4,400 values.
MakeInput sines(int length);
// From 0, in steps of up to 1 either way.
MakeInput random_walks(int length);

}  // namespace ks
