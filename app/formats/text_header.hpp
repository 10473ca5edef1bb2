#pragma once

#include "app/formats/array.hpp"
#include "app/formats/formats.hpp"

// What NRRD and MetaImage share: a header of text, and an array behind it or in a file of its own.
namespace ks {

constexpr u64 longest_text_header = 1 << 20;

struct SampleStorage {
  enum class Coding : u8 { raw, deflated, text };

  Coding coding = Coding::raw;
  std::string file;  // as the header names it; empty for the header's own
  u64 start = 0;
  int skipped_lines = 0;
  int skipped_bytes = 0;  // once they are inflated; -1 puts raw samples at the file's end
};

Pages pages_of_header(const InputFile& header, const SampleStorage& storage, const Array& array,
                      const Selection& selection);

// For steps without a unit, one for each side of the array. They are taken as mm, as `writer` means
// them, or only noted if that is empty.
void settle_unitless_steps(const std::vector<double>& steps, std::string_view writer,
                           Contents& contents);

}  // namespace ks
