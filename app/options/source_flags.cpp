#include "app/options/source_flags.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <format>

namespace ks {
namespace {

template <class Take>
CLI::Option* add_text_flag(CLI::App& command, const char* name, const char* form, Take take,
                           const std::string& help) {
  return command.add_option_function<std::string>(name, take, help)->type_name(form);
}

u64 parse_offset(const std::string& text) {
  const double bytes = parse_number(text).value_or(-1);
  if (bytes >= 0 && bytes <= 1e15 && bytes == std::trunc(bytes)) return static_cast<u64>(bytes);
  throw UsageError(std::format("--raw-offset takes a number of bytes, not '{}'", text));
}

ByteOrder parse_order(const std::string& text) {
  if (lower_case(text) == "little") return ByteOrder::little;
  if (lower_case(text) == "big") return ByteOrder::big;
  throw UsageError(std::format("--raw-order takes little or big, not '{}'", text));
}

// CLI11 calls back in the order of declaration, whatever the order on the command line.
void add_raw_flags(CLI::App& command, std::optional<RawLayout>& raw) {
  const auto layout = [&]() -> RawLayout& {
    if (!raw) throw UsageError("--raw-offset and --raw-order need --raw");
    return *raw;
  };
  add_text_flag(
      command, "--raw", "WxH[xN]:TYPE",
      [&](const std::string& text) { raw = parse_raw_layout(text); },
      "Read files as samples without a header; TYPE is " +
          one_of({raw_type_names.begin(), raw_type_names.end()}));
  add_text_flag(
      command, "--raw-offset", "BYTES",
      [layout](const std::string& text) { layout().offset = parse_offset(text); },
      "Bytes before the first raw sample");
  add_text_flag(
      command, "--raw-order", "little|big",
      [layout](const std::string& text) { layout().order = parse_order(text); },
      "The byte order of raw samples; by default little");
}

void flip(SourceOptions& options, const std::string& text) {
  const std::string axes = lower_case(text);
  if (axes != "x" && axes != "y" && axes != "xy")
    throw UsageError(std::format("--flip takes x, y or xy, not '{}'", text));
  options.flip_x |= axes != "y";
  options.flip_y |= axes != "x";
}

}  // namespace

void add_source_flags(CLI::App& command, SourceOptions& options) {
  command
      .add_option("--column", options.columns,
                  "The column of a text series, by name or from 1; twice for one each")
      ->type_name("COLUMN")
      ->allow_extra_args(false);
  command.add_flag("--decimal-comma", options.decimal_comma,
                   "In text series, 1,5 is one and a half");
  add_raw_flags(command, options.raw);
  command.add_flag("--transpose", options.transpose, "Swap rows and columns on loading");
  add_text_flag(
      command, "--flip", "x|y|xy", [&](const std::string& text) { flip(options, text); },
      "Mirror left to right (x) or top to bottom (y), after --transpose")
      ->trigger_on_parse();
  add_text_flag(
      command, "--spacing", "X,Y[,Z]",
      [&](const std::string& text) { options.spacing = parse_spacing(text); },
      "Micrometres between columns, rows and slices");
  command.add_option("--truth", options.truth, "A labelled surface to compare with")
      ->type_name("FILE.csv");
}

void add_apply_flags(CLI::App& command, ApplyOptions& options) {
  command.add_option("--picture", options.picture, "Also draw the height map in colour")
      ->type_name("FILE.png");
}

}  // namespace ks
