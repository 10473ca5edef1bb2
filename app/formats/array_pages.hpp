#pragma once

#include "app/formats/formats.hpp"
#include "app/formats/streams.hpp"

// The slices of an array, whatever the order of its axes.
namespace ks {

enum class Access : u8 {
  direct,      // any part costs only its own bytes
  in_batches,  // the file stays open, and neighbouring slices are read together
};

using OpenSamples = std::function<std::unique_ptr<Samples>()>;

// Throws for an array past the limits.
Pages array_pages(const Array& array, const Selection& selection, Access access, OpenSamples open);

// These two throw if the file is too short for the samples. `offset` counts inflated bytes.
Pages plain_array_pages(const InputFile& file, u64 offset, const Array& array,
                        const Selection& selection);
Pages gzip_array_pages(const InputFile& file, u64 gzip_start, u64 offset, const Array& array,
                       const Selection& selection);

// Opens the array that is selected, or else the likeliest scan of those that can be images.
Pages pages_among(std::vector<Array> arrays, const Selection& selection,
                  const std::function<Pages(const Array&)>& open);

}  // namespace ks
