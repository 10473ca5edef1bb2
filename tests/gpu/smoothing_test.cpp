// blur, median and threshold, against their definitions.
#include <cstring>

#include "tests/support/fixtures.hpp"
#include "tests/support/random_tasks.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

double true_gaussian(const Image& image, int x, int y, double sigma) {
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  double sum = 0;
  double weights = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const double weight = std::exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
      sum += weight * image.value(std::clamp(x + dx, 0, image.width() - 1),
                                  std::clamp(y + dy, 0, image.height() - 1));
      weights += weight;
    }
  }
  return sum / weights;
}

TEST(Blur, IsWithinRoundingOfTheTrueGaussian) {
  for (const char* name : {"sample:noise:23x9", "sample:noise:23x9:u16", "sample:noise:23x9:f32"}) {
    const SharedInput input = sample(name);
    for (const double sigma : {0.3, 0.34, 1.0, 2.5, 16.0}) {
      const Image output = output_of(task_of("blur", input, {{"sigma", number_text(sigma)}}));
      double worst = 0;
      for (int y = 0; y < output.height(); ++y) {
        for (int x = 0; x < output.width(); ++x) {
          worst = std::max(worst,
                           std::abs(output.value(x, y) - true_gaussian(*input->grey, x, y, sigma)));
        }
      }
      EXPECT_LT(worst, is_float(output.type()) ? 2e-6 : 0.6) << name << ' ' << sigma;
    }
  }
}

TEST(Blur, KeepsWhiteWhite) {
  for (const SampleType type : {SampleType::u8, SampleType::u16}) {
    const double white = full_scale_of(type);
    for (int tenths = 3; tenths <= 160; ++tenths) {
      const Assignments settings{{"sigma", number_text(tenths / 10.0)}};
      EXPECT_EQ(output_of(task_of("blur", input_of(type, 1, {white}), settings)).value(0, 0),
                white);
    }
  }
}

TEST(Median, SortsNanLast) {
  const auto middle = [](const Values& window) {
    return output_of(task_of("median", input_of(SampleType::f32, 3, window))).value(1, 1);
  };
  EXPECT_EQ(middle({9, 1, 8, 2, 7, 3, 6, 4, 5}), 5);
  EXPECT_EQ(middle({nan, -nan, nan, nan, inf, 1, 2, 3, -inf}), inf);
  EXPECT_THAT(middle({nan, -nan, nan, nan, nan, 1, 2, 3, 4}), IsNan());
}

TEST(Threshold, MakesBrightSamplesWhite) {
  const auto row = [](SampleType type, const Values& samples, const char* threshold) {
    return values_of(
        output_of(task_of("threshold", input_of(type, 4, samples), {{"threshold", threshold}})));
  };
  EXPECT_THAT(row(SampleType::u8, {10, 12, 200, 210}, "auto"), ElementsAre(0, 0, 255, 255));
  EXPECT_THAT(row(SampleType::u16, {10, 12, 200, 210}, "12"), ElementsAre(0, 65535, 65535, 65535));
  EXPECT_THAT(row(SampleType::f32, {nan, inf, 0.5, 0.25}, "0.5"), ElementsAre(0, 1, 1, 0));
}

bool have_same_bytes(const Image& a, const Image& b) {
  for (int y = 0; y < a.height(); ++y) {
    if (std::memcmp(a.row(y).data(), b.row(y).data(), a.row(y).size()) != 0) return false;
  }
  return true;
}

// A verdict would allow blur its tolerance, and take -0 for 0.
void expect_same_bytes_from_all_of_ours(const Filter& filter) {
  const bool is_simulated = device_choice().simulates;
  for (int index = 0; index < (is_simulated ? 70 : 150); ++index) {
    const SharedTask task = random_task(filter, index);
    const Image expected = output_of(task);
    for (const Variant& variant : filter.variants) {
      const Request request = request_of(task, variant.name);
      const bool is_slow = device_choice().is_simulated(variant) &&
                           steps_of(*task) > (variant.name == "tuned" ? 3e6 : 2e5);
      if (variant.name == "npp" || is_slow || !objection_to(request).empty()) continue;
      EXPECT_TRUE(have_same_bytes(output_of(task, variant.name), expected)) << describe(request);
    }
  }
}

TEST(Blur, GivesTheSameBytesByAllOurVariants) {
  expect_same_bytes_from_all_of_ours(filter_named("blur"));
}

TEST(Median, GivesTheSameBytesByAllOurVariants) {
  expect_same_bytes_from_all_of_ours(filter_named("median"));
}

// With a large radius, a small image of wide samples is left to `separable`.
TEST(Blur, TunedIsExactInTwoLaunches) {
  for (const char* name : {"sample:noise:515x291:u16", "sample:noise:515x291:f32"}) {
    for (const char* sigma : {"11", "11.5", "16"}) {
      const SharedTask task = task_of("blur", sample(name), {{"sigma", sigma}});
      EXPECT_TRUE(have_same_bytes(output_of(task, "tuned"), output_of(task, "cpu-tuned")))
          << name << ' ' << sigma;
    }
  }
}

// The kernels for a radius of 3, 6 and 12 also serve smaller ones.
TEST(Blur, TunedSpreadsInfinityNoFurtherThanItsRadius) {
  Values samples(std::size_t{70} * 67, 0.5);
  samples[33 * 70 + 35] = inf;
  const SharedInput image = input_of(SampleType::f32, 70, samples);
  for (int radius = 1; radius <= 13; ++radius) {
    const SharedTask task = task_of("blur", image, {{"sigma", number_text(radius / 3.0 - 0.01)}});
    EXPECT_TRUE(have_same_bytes(output_of(task, "tuned"), output_of(task))) << radius;
  }
}

TEST(Blur, TunedIsExactAtEveryRadius) {
  for (const char* name :
       {"sample:noise:70x67", "sample:noise:70x67:u16", "sample:noise:70x67:f32"}) {
    for (const int radius : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 16, 17, 27, 33, 47, 48}) {
      const SharedTask task =
          task_of("blur", sample(name), {{"sigma", number_text(radius / 3.0 - 0.01)}});
      EXPECT_TRUE(have_same_bytes(output_of(task, "tuned"), output_of(task))) << name << radius;
    }
  }
}

}  // namespace
}  // namespace ks::test
