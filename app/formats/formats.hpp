#pragma once

#include <functional>
#include <string>

#include "app/formats/decoding.hpp"
#include "gpu/core/image.hpp"
#include "gpu/core/job.hpp"
#include "ui/model/source_options.hpp"

// The readers and writers, each defined in the file named for its format. A reader throws a phrase
// that can follow "cannot open NAME: ".
namespace ks {

// What a file holds, from its header.
struct Contents {
  int pages = 1;
  bool is_stack = false;
  bool is_series = false;
};

// What is kept of a file's header, to read any page straight away and from any thread.
struct Pages {
  Contents contents;
  std::function<Decoded(const InputFile&, int page)> read;
};

Decoded read_png(const InputFile& file);
Decoded read_jpeg(const InputFile& file);
Decoded read_webp(const InputFile& file);
Decoded read_bmp(const InputFile& file);
// PBM, PGM, PPM and PFM.
Decoded read_pnm(const InputFile& file);
bool has_pnm_header(Bytes start);
Pages open_tiff(const InputFile& file);
Pages open_npy(const InputFile& file);
// A filter's output as f64: a list, a plane, or with a third dimension the channels of its pixels.
Image read_npy_output(const InputFile& file);

struct TextOptions {
  std::string column;  // a header's name or a number from 1; may be empty where there is only one
  bool decimal_comma = false;
};

// A table has several columns, and none was chosen.
struct AmbiguousColumns : NeedsOptions {
  AmbiguousColumns(const std::string& message, std::vector<std::string> names)
      : NeedsOptions(message), columns(std::move(names)) {}
  // What --column takes for each: its name in the header, or its number where it has none.
  std::vector<std::string> columns;
};

Decoded read_text_series(Bytes file, const TextOptions& options);
// Refuses a file that is far too long before it is held in memory.
Decoded read_text_series(const InputFile& file, const TextOptions& options);

// A filter's outputs for one input or a stack, computed as the writer asks for them.
struct Outputs {
  OutputKind kind = OutputKind::image;
  Layout layout;
  int count = 1;
  bool is_stack = false;
  std::function<Image(int slice)> produce;  // called once for each, in order
  std::optional<Spacing> spacing;           // gives a surface as CSV its depths
};

// The text of a PNG's chunk named kernelscope, wherever it lies. Empty if there is none.
std::string read_png_record(const InputFile& file);
void write_png(std::FILE* file, const Image& image, std::string record = {});
void write_tiff(std::FILE* file, const Outputs& outputs);
void write_npy(std::FILE* file, const Outputs& outputs);
void write_csv(std::FILE* file, const Outputs& outputs);

}  // namespace ks
