#include "benchmarks/targets.hpp"

#include <cmath>
#include <format>
#include <random>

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

SharedImage generated_series(int length, const std::function<double(int)>& value_at) {
  Image series({SampleType::f32, length, 1});
  for (int i = 0; i < length; ++i) series.plane<float>()(i, 0) = static_cast<float>(value_at(i));
  return share(std::move(series));
}

MakeInput twice(int length, const std::function<double(int)>& value_at) {
  return [=] {
    const SharedImage series = generated_series(length, value_at);
    return series_input("one series twice", series, series);
  };
}

// All the sums of an output tie, so none can be pruned.
MakeInput ramps(int length, int first) {
  return twice(length, [first](int i) { return first + i; });
}

// The worst case: nothing can be pruned here either, and every tile has sums of both signs.
MakeInput zigzags(int length) {
  return twice(length, [](int i) { return i % 2 * 2 - 1; });
}

// With periods of about 6,300 and 4,400 values.
MakeInput sines(int length) {
  return [=] {
    const auto sine = [&](double scale) {
      return generated_series(length, [scale](int i) { return std::sin(i / scale); });
    };
    return series_input("two sines", sine(1000), sine(700));
  };
}

// From 0, in steps of up to 1 either way.
MakeInput random_walks(int length) {
  return [=] {
    const auto walk = [&](u32 seed) {
      std::mt19937 random(seed);
      double position = 0;
      return generated_series(
          length, [&](int) { return position += std::ldexp(static_cast<i32>(random()), -31); });
    };
    return series_input("two random walks", walk(1), walk(2));
  };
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

void add_stencils(std::vector<Target>& rows, const SharedInput& photograph) {
  const auto add = [&](const std::string& filter, int side, SampleType type, Size size,
                       double bound) {
    const bool is_erode = filter == "erode";
    rows.push_back({filter,
                    (is_erode ? std::format("{0}×{0}, ", side) : "") +
                        layout_text({type, size.width, size.height}),
                    fitted(photograph, type, size),
                    is_erode ? square(side) : std::vector<std::string>{}, Yardstick::copy, bound});
  };
  for (const std::string filter : {"sobel", "erode"}) {
    add(filter, 3, SampleType::u8, photo_size, filter == "sobel" ? 1.15 : 1.05);
    add(filter, 3, SampleType::u8, {16384, 16384}, 1.05);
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
  add({"sobel", "3264×2448 u8", photo, {}, Yardstick::memcpy, 4});
  for (const auto& [side, bound] : {std::pair{3, 2.0}, {15, 4.0}, {63, 8.0}}) {
    add({"erode", std::format("{0}×{0}, 3264×2448 u8", side), photo, square(side),
         Yardstick::memcpy, bound});
  }
  const auto beat_reference = [&](const char* filter, const char* work, const MakeInput& input) {
    add({filter, work, input, {}, Yardstick::other_variant, 10});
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

// These filters' times depend on the data, so each has rows from its easy inputs to its worst.
void add_searches(std::vector<Target>& rows, const SharedInput& photograph) {
  const auto add = [&](const char* filter, const std::string& work, const MakeInput& input,
                       double bound) {
    rows.push_back({filter, work, input, {}, Yardstick::other_variant, bound});
  };
  add("similar", "2560×1440 u8, photograph", fitted(photograph, SampleType::u8, {2560, 1440}), 7);
  add("similar", "2560×1440 u8, white noise", samples({"sample:noise:2560x1440"}), 3);

  constexpr int length = 100'000;
  const auto add_series = [&](const std::string& values, const MakeInput& input, double bound) {
    add("minconv", "100,000² f32, " + values, input, bound);
  };
  add_series("uniform random", random_series(length), 18);
  add_series("random walks", random_walks(length), 3);
  add_series("sines", sines(length), 3);
  add_series("ramps from 0", ramps(length, 0), 5);
  add_series("ramps through 0", ramps(length, -length / 2), 5);
  add_series("−1 and 1 in turn", zigzags(length), 5);
}

}  // namespace

std::vector<Target> speed_targets(const SharedInput& photograph) {
  std::vector<Target> rows;
  add_stencils(rows, photograph);
  const auto add_small = [&](const char* filter, const std::string& work, const MakeInput& input) {
    rows.push_back({filter, work, input, {}, Yardstick::empty, 2, Cache::warm});
  };
  for (const int row : {15, 512, 1000}) {
    add_small("surface", std::format("512×1024 f32, band at row {}", row),
              samples({std::format("sample:band:{}", row)}));
  }
  add_searches(rows, photograph);
  add_small("minconv", "1,000² f32, uniform random", random_series(1000));
  add_cpu_rows(rows, photograph);
  return rows;
}

}  // namespace ks
