#include "ui/panels/matches.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ui/style/theme.hpp"

namespace ks {
namespace {

void draw_line(Image& picture, Pixel from, Pixel to, ImU32 ink) {
  const Plane<u8> rgb = picture.plane<u8>();
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  for (int step = 0; step <= steps; ++step) {
    const auto along = [&](int a, int b) {
      return static_cast<int>(std::lround(std::lerp(a, b, 1.0 * step / steps)));
    };
    const Pixel at{along(from.x, to.x), along(from.y, to.y)};
    if (rgb.contains(at.x, at.y)) std::memcpy(&rgb(3 * at.x, at.y), &ink, 3);
  }
}

}  // namespace

std::vector<Match> matches_at(const Result& result, Pixel pixel) {
  const Image& compared = *result.task().operand;
  std::vector<Match> matches(static_cast<std::size_t>(result.output->channels() / 2));
  for (int channel = 0; Match& match : matches) {
    const auto next = [&] {
      return static_cast<int>(result.output->value(pixel.x, pixel.y, channel++));
    };
    match.offset = {next(), next()};
    const Pixel other{pixel.x + match.offset.x, pixel.y + match.offset.y};
    if (!compared.plane<u8>().contains(other.x, other.y)) continue;
    for (int c = 0; c < compared.channels(); ++c) {
      match.difference +=
          std::abs(compared.value(pixel.x, pixel.y, c) - compared.value(other.x, other.y, c));
    }
  }
  return matches;
}

void draw_matches(const Result& result, Pixel pixel, Image& picture) {
  const int reach = search_radius(result) + 1;
  for (const int side : {-reach, reach}) {
    draw_line(picture, {pixel.x - reach, pixel.y + side}, {pixel.x + reach, pixel.y + side},
              colour::accent);
    draw_line(picture, {pixel.x + side, pixel.y - reach}, {pixel.x + side, pixel.y + reach},
              colour::accent);
  }
  for (const Match& match : matches_at(result, pixel)) {
    draw_line(picture, pixel, {pixel.x + match.offset.x, pixel.y + match.offset.y},
              colour::overlay);
  }
}

}  // namespace ks
