#pragma once

#include <optional>

#include "app/formats/stored_array.hpp"
#include "app/formats/tiff_file.hpp"

namespace ks {

// The tags of a TIFF's current directory that say how its samples are stored.
struct TiffPage {
  // Throws for a kind of sample that cannot be read, and for a size past the limits.
  // `sample` is read alone if the page has several of grey or RGB.
  explicit TiffPage(const TiffFile& tiff, std::optional<int> sample = {});

  [[nodiscard]] bool is_packed() const { return bits != 8 * encoding.bytes; }

  int bits;
  int samples;
  u16 photometric;
  bool is_planar;
  bool is_compressed;
  Encoding encoding;  // once packed samples are unpacked
  Layout layout;      // of the samples that are kept: no alpha, and a palette's indices
  bool has_further_samples = false;  // than grey or RGB, and alpha
  int first_sample = 0;
};

// The current page or, for a `slice` above 0, one like it whose samples follow without a directory.
// `is_measured` says that a palette or an inverted grey scale only colours the display.
Decoded read_tiff_page(const InputFile& file, const TiffFile& tiff, int slice,
                       std::optional<int> sample, bool is_measured);

}  // namespace ks
