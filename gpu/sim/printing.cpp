// printf in a kernel.
#include <cstdio>

#include "gpu/sim/block.hpp"
#include "gpu/sim/lanewise.hpp"

namespace ks::sim {
namespace {

// As on a GPU, what is printed beyond a limit is lost.
constexpr std::size_t most_printed = 1 << 20;

// From the address to the end of its region; nothing for a wild one.
std::span<const std::byte> bytes_from(Block& block, Warp& warp, int lane, u64 address) {
  const Region* region = block.region_near(address, warp);
  if (region == nullptr || address - region->address >= region->size) return {};
  return std::span(region->contents.bytes)
      .subspan(lane * region->lane_stride, region->size)
      .subspan(address - region->address);
}

// The values of a call lie one after another, each aligned to its size.
class Printer {
 public:
  Printer(Block& block, Warp& warp, int lane, u64 values)
      : block_(block), warp_(warp), lane_(lane), values_(bytes_from(block, warp, lane, values)) {}

  std::string formatted(std::string_view format) {
    std::string text;
    while (!format.empty() && text.size() < most_printed) {
      const std::size_t end = format[0] == '%' ? format.find_first_not_of("-+ #0123456789.*hl", 1)
                                               : std::string_view::npos;
      const std::size_t length = end == std::string_view::npos ? 1 : end + 1;
      text += length == 1 ? std::string(1, format[0]) : converted(format.substr(0, length));
      format.remove_prefix(length);
    }
    return text;
  }

 private:
  template <class T>
  T next() {
    T value{};
    used_ = round_up(used_, sizeof value);
    if (used_ + sizeof value <= values_.size()) std::memcpy(&value, &values_[used_], sizeof value);
    used_ += sizeof value;
    return value;
  }

  // The conversion is one that `converted` has put together for a value of this type.
  template <class T>
  static std::string printed(const std::string& conversion, T value) {
    std::array<char, 1024> text{};
    std::snprintf(text.data(), text.size(), conversion.c_str(), value);
    return text.data();
  }

  std::string converted(std::string_view wanted) {
    std::string start;
    for (int digits = 0; const char c : wanted.substr(0, wanted.size() - 1)) {
      digits = c >= '0' && c <= '9' ? digits + 1 : 0;
      if (c == '*') start += std::to_string(next<i32>() % 1000);
      if (c != '*' && c != 'h' && c != 'l' && digits <= 3) start += c;
    }
    const char kind = wanted.back();
    const auto is_one_of = [&](std::string_view kinds) {
      return kinds.find(kind) != std::string_view::npos;
    };
    if (is_one_of("diuoxX") && wanted.find('l') != std::string_view::npos)
      return printed(start + "ll" + kind, next<long long>());
    if (is_one_of("diuoxXc")) return printed(start + kind, next<int>());
    if (is_one_of("eEfFgGaA")) return printed(start + kind, next<double>());
    if (kind == 'p') return printed("%#llx", next<long long>());
    if (kind == 's')
      return printed(start + kind, text_at(block_, warp_, lane_, next<u64>()).c_str());
    return kind == '%' ? "%" : std::string(wanted);
  }

  Block& block_;
  Warp& warp_;
  int lane_;
  std::span<const std::byte> values_;
  std::size_t used_ = 0;
};

}  // namespace

std::string text_at(Block& block, Warp& warp, int lane, u64 address) {
  constexpr std::size_t longest = 4096;
  std::string text;
  for (const std::byte byte : bytes_from(block, warp, lane, address)) {
    if (byte == std::byte{0} || text.size() == longest) break;
    text += static_cast<char>(byte);
  }
  return text;
}

void print(Block& block, const Step& step) {
  std::string& printed = block.launch().supervision.printed;
  const Lanes* registers = step.warp.registers.data();
  for_each_lane(step.path.lanes, [&](int lane) {
    if (printed.size() >= most_printed) return;
    const std::string format =
        text_at(block, step.warp, lane, value_in<u64>(registers, step.op.in.data(), lane));
    printed += Printer(block, step.warp, lane, value_in<u64>(registers, &step.op.in[2], lane))
                   .formatted(format);
  });
}

}  // namespace ks::sim
