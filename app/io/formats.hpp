#pragma once

#include <functional>
#include <string>

#include "app/io/file.hpp"
#include "gpu/core/image.hpp"
#include "gpu/core/job.hpp"

// The readers and writers, each defined in the file named for its format. A reader throws a phrase
// that can follow "cannot open NAME: ".
namespace ks {

constexpr int most_slices = 100'000;

// What a file holds, from its header.
struct Contents {
  int pages = 1;
  bool is_stack = false;
  bool is_series = false;
};

Image read_png(Bytes file);
Image read_jpeg(Bytes file);
Image read_bmp(Bytes file);
Contents tiff_contents(Bytes file);
Image read_tiff(Bytes file, int page);
Contents npy_contents(Bytes file);
Image read_npy(Bytes file, int page);

struct TextOptions {
  std::string column;  // a header's name or a number from 1; may be empty where there is only one
  bool decimal_comma = false;
};

Image read_text_series(Bytes file, const TextOptions& options);

// A filter's outputs for one input or a stack, computed as the writer asks for them.
struct Outputs {
  OutputKind kind = OutputKind::image;
  Layout layout;
  int count = 1;
  bool is_stack = false;
  std::function<Image(int slice)> produce;
};

void write_png(std::FILE* file, const Image& image);
void write_tiff(std::FILE* file, const Outputs& outputs);
void write_npy(std::FILE* file, const Outputs& outputs);
void write_csv(std::FILE* file, const Outputs& outputs);

}  // namespace ks
