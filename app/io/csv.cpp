#include <format>
#include <iterator>

#include "app/io/formats.hpp"

namespace ks {
namespace {

std::string header_of(const Outputs& outputs) {
  const std::string slice = outputs.is_stack ? "slice," : "";
  switch (outputs.kind) {
  case OutputKind::rows: return slice + "column,row\n";
  case OutputKind::series: return "value\n";
  case OutputKind::image: return "";
  case OutputKind::matches: break;
  }
  std::string header = slice + "column,row";
  for (int i = 0; i < outputs.layout.channels / 2; ++i) header += std::format(",dx{0},dy{0}", i);
  return header + '\n';
}

// Floats are written as doubles, since that is what text is read back as.
void append_row(std::string& text, const Outputs& outputs, const Image& output, int slice, int y) {
  const auto out = std::back_inserter(text);
  const bool is_table = outputs.kind == OutputKind::rows || outputs.kind == OutputKind::matches;
  for (int x = 0; x < output.width(); ++x) {
    if (is_table && outputs.is_stack) std::format_to(out, "{},", slice);
    if (is_table) std::format_to(out, "{},", x);
    if (outputs.kind == OutputKind::matches) std::format_to(out, "{},", y);
    for (int c = 0; c < output.channels(); ++c) text += number_text(output.value(x, y, c)) + ',';
    if (outputs.kind != OutputKind::image || x == output.width() - 1) text.back() = '\n';
  }
}

}  // namespace

void write_csv(std::FILE* file, const Outputs& outputs) {
  write_all(file, header_of(outputs));
  for (int slice = 0; slice < outputs.count; ++slice) {
    const Image output = outputs.produce(slice);
    for (int y = 0; y < output.height(); ++y) {
      std::string text;
      append_row(text, outputs, output, slice, y);
      write_all(file, text);
    }
  }
}

}  // namespace ks
