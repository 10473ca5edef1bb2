#include "benchmarks/targets.hpp"

#include <format>

#include "app/sources/source.hpp"
#include "gpu/measure/sweep.hpp"

namespace ks {
namespace {

using MakeInput = std::function<SharedInput()>;

MakeInput samples(const std::vector<std::string>& names) {
  return [names] { return Source(names).load(); };
}

MakeInput random_series(int length) {
  return samples(
      {std::format("sample:series:{}:1", length), std::format("sample:series:{}:2", length)});
}

MakeInput twice(int length, const std::function<double(int)>& value_at) {
  return [=] {
    Image series({SampleType::f32, length, 1});
    for (int i = 0; i < length; ++i) series.plane<float>()(i, 0) = static_cast<float>(value_at(i));
    const SharedImage shared = share(std::move(series));
    return series_input("one series twice", shared, shared);
  };
}

// All the sums of an output tie, so none can be pruned.
MakeInput ramps(int length, int first) {
  return twice(length, [first](int i) { return first + i; });
}

// Nothing can be pruned here either, and every tile has sums of both signs.
MakeInput zigzags(int length, float peak) {
  return twice(length,
               [peak](int i) { return i % 500 == 1 ? peak : static_cast<float>(i % 2 * 2 - 1); });
}

MakeInput fitted(const SharedInput& photograph, SampleType type, Size size) {
  return [=] {
    const Image grey = cut_or_mirrored(*photograph->grey, size);
    Image image({type, size.width, size.height});
    with_pixel_type(type, [&]<class T>(T) {
      for (int y = 0; y < size.height; ++y) {
        const u8* from = grey.plane<u8>().row(y);
        T* to = image.plane<T>().row(y);
        for (int x = 0; x < size.width; ++x) {
          to[x] = static_cast<T>(from[x] * (full_scale<T> / T{255}));
        }
      }
    });
    return image_input(photograph->name, share(std::move(image)));
  };
}

std::vector<std::string> square(int side) {
  return {std::format("width={}", side), std::format("height={}", side)};
}

constexpr Size photo_size{3264, 2448};

void add_stencils(std::vector<Target>& rows, const SharedInput& photograph, bool is_h200) {
  const auto add = [&](const std::string& filter, int side, SampleType type, Size size,
                       double bound) {
    const bool is_erode = filter == "erode";
    rows.push_back({filter,
                    (is_erode ? std::format("{0}×{0}, ", side) : "") +
                        layout_text({type, size.width, size.height}),
                    fitted(photograph, type, size),
                    is_erode ? square(side) : std::vector<std::string>{}, "copy", bound});
  };
  for (const std::string filter : {"sobel", "erode"}) {
    const bool is_sobel = filter == "sobel";
    add(filter, 3, SampleType::u8, photo_size,
        is_sobel ? (is_h200 ? 1.25 : 1.15) : (is_h200 ? 1.10 : 1.05));
    add(filter, 3, SampleType::u8, {16384, 16384}, !is_h200 ? 1.05 : is_sobel ? 1.15 : 1.10);
    add(filter, 3, SampleType::u16, photo_size, 1.25);
    add(filter, 3, SampleType::f32, photo_size, 1.25);
    add(filter, 3, SampleType::u8, {3263, 2448}, 1.25);
  }
  add("erode", 15, SampleType::u8, photo_size, 3);
  add("erode", 63, SampleType::u8, photo_size, 5);
}

void add_cpu_rows(std::vector<Target>& rows, const SharedInput& photograph) {
  const auto add = [&](Target row) {
    row.cache = Cache::warm;
    row.backend = Backend::cpu;
    rows.push_back(std::move(row));
  };
  const MakeInput photo = fitted(photograph, SampleType::u8, photo_size);
  add({"sobel", "3264×2448 u8", photo, {}, "memcpy", 4});
  for (const auto& [side, bound] : {std::pair{3, 2.0}, {15, 4.0}, {63, 8.0}}) {
    add({"erode", std::format("{0}×{0}, 3264×2448 u8", side), photo, square(side), "memcpy",
         bound});
  }
  const auto beat_reference = [&](const char* filter, const char* work, const MakeInput& input) {
    add({filter, work, input, {}, "cpu-reference", 10});
  };
  beat_reference("surface", "512×1024 f32, band at row 1000", samples({"sample:band:1000"}));
  beat_reference("surface", "768×496 u8, sample:oct", samples({"sample:oct"}));
  beat_reference("trace", "768×496 u8, sample:oct", samples({"sample:oct"}));
  beat_reference("similar", "640×360 u8, photograph",
                 fitted(photograph, SampleType::u8, {640, 360}));
  beat_reference("similar", "640×360 u8, white noise", samples({"sample:noise:640x360"}));
  beat_reference("minconv", "20,000² f32, ramps", ramps(20'000, 0));
  beat_reference("minconv", "20,000² f32, uniform random", random_series(20'000));
  beat_reference("minconv", "rows of 768×496 u8", samples({"sample:oct"}));
}

}  // namespace

std::vector<Target> speed_targets(const SharedInput& photograph, bool is_h200) {
  std::vector<Target> rows;
  add_stencils(rows, photograph, is_h200);
  for (const int row : {15, 512, 1000}) {
    rows.push_back({"surface",
                    std::format("512×1024 f32, band at row {}, warm", row),
                    samples({std::format("sample:band:{}", row)}),
                    {},
                    "empty",
                    2,
                    Cache::warm});
  }
  rows.insert(
      rows.end(),
      {{"similar",
        "2560×1440 u8, photograph",
        fitted(photograph, SampleType::u8, {2560, 1440}),
        {},
        "break",
        10},
       {"similar",
        "2560×1440 u8, white noise",
        samples({"sample:noise:2560x1440"}),
        {},
        "break",
        5},
       {"minconv", "100,000² f32, ramps from 0", ramps(100'000, 0), {}, "thread", 5.5},
       {"minconv", "100,000² f32, ramps through 0", ramps(100'000, -50'000), {}, "thread", 5.5},
       {"minconv", "100,000² f32, −1 and 1 in turn", zigzags(100'000, 1), {}, "thread", 5.5},
       {"minconv",
        "100,000² f32, the same with peaks of 10¹²",
        zigzags(100'000, 1e12F),
        {},
        "thread",
        5.5},
       {"minconv", "100,000² f32, uniform random", random_series(100'000), {}, "thread", 20},
       {"minconv", "1,000² f32, warm", random_series(1000), {}, "empty", 2, Cache::warm}});
  add_cpu_rows(rows, photograph);
  return rows;
}

}  // namespace ks
