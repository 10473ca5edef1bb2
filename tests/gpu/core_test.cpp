#include <cmath>

#include "gpu/core/brightness.hpp"
#include "gpu/sim/simulator.hpp"
#include "tests/support/fixtures.hpp"

namespace ks::test {
namespace {

double otsu_of(SampleType type, const Values& samples) {
  return input_of(type, static_cast<int>(samples.size()), samples)->otsu;
}

TEST(Otsu, IsTheLowestSampleOfTheBrightClass) {
  EXPECT_EQ(otsu_of(SampleType::u8, {10, 12, 200, 220}), 200);
  EXPECT_EQ(otsu_of(SampleType::u16, {1000, 1001, 1002, 40000, 40001}), 40000);
  EXPECT_EQ(otsu_of(SampleType::f32, {-1, -0.875, 0.25 + 0x1p-20, 0.25, 0.5, nan, inf}), 0.25);
}

TEST(Otsu, TakesTheFirstOfEqualSplits) {
  EXPECT_EQ(otsu_of(SampleType::u8, {10, 20, 30}), 20);
}

TEST(Otsu, OneValueAndNone) {
  EXPECT_EQ(otsu_of(SampleType::u8, {7, 7}), 7);
  EXPECT_EQ(otsu_of(SampleType::f32, {0.5, nan}), 0.5);
  EXPECT_TRUE(std::isnan(otsu_of(SampleType::f32, {nan, inf})));
}

TEST(Grey, RoundsIntegersAndWeighsFloats) {
  EXPECT_EQ(values_of(*input_of(SampleType::u8, 3, {255, 0, 0, 0, 255, 0, 0, 0, 255}, 3)->grey),
            (Values{76, 150, 29}));
  EXPECT_EQ(values_of(*input_of(SampleType::u16, 1, {65535, 65535, 65535}, 3)->grey),
            Values{65535});
  EXPECT_EQ(values_of(*input_of(SampleType::f32, 1, {0, 2, 0}, 3)->grey), Values{2 * 0.587F});
}

TEST(BrightnessCut, AgreesWithTheComparisonInDouble) {
  EXPECT_EQ(brightness_cut<u8>(73.2), 74);
  EXPECT_EQ(brightness_cut<u8>(-5), 0);
  EXPECT_EQ(brightness_cut<u8>(1e300), 256);
  EXPECT_EQ(brightness_cut<u16>(nan), 65536);
  EXPECT_EQ(brightness_cut<float>(0.7), std::nextafter(0.7F, 1.0F));
  EXPECT_EQ(brightness_cut<float>(-1e300), std::numeric_limits<float>::lowest());
}

TEST(Params, SayWhatIsAllowed) {
  const auto set = [](const char* filter, const char* key, const char* text) {
    return [=] { parse_value(filter_named(filter).param(key), text); };
  };
  EXPECT_THAT(set("surface", "depth", "33"),
              throws<UsageError>("depth cannot be '33': it takes a whole number from 1 to 32"));
  EXPECT_THAT(set("surface", "skip", "1.5"), throws<UsageError>("a whole number from 0 up"));
  EXPECT_THAT(set("surface", "threshold", "nan"), throws<UsageError>("auto or a number"));
  EXPECT_THAT(set("erode", "width", "4"), throws<UsageError>("an odd number from 1 to 255"));
  EXPECT_THAT(set("sobel", "norm", "1"), throws<UsageError>("l1 or l2"));
  EXPECT_THAT(set("sobel", "size", "1"),
              throws<UsageError>("choose norm, border, threshold or invert"));
}

TEST(Blocks, EveryVariantOffersItsPreferredOneAndOnlyThoseItAllows) {
  for (const Filter& filter : all_filters()) {
    for (const Variant& variant : filter.variants) {
      if (!variant.has_block()) continue;
      EXPECT_THAT(variant.blocks.shapes(), testing::Contains(variant.blocks.preferred))
          << variant.name;
      for (const Block block : variant.blocks.shapes()) {
        EXPECT_TRUE(variant.backend == Backend::cpu || block.width * block.height <= 1024);
      }
    }
  }
  EXPECT_FALSE(cuda_blocks({32, 8}).allows({64, 32}));
  EXPECT_FALSE(cuda_warp_rows({32, 8}).allows({16, 16}));
  EXPECT_FALSE(cuda_line(128).allows({65536, 65537}));
  EXPECT_TRUE(cuda_line(128, 32).allows({8, 8}));
}

TEST(Text, NumbersAndTimes) {
  EXPECT_EQ(number_text(1e6), "1000000");
  EXPECT_EQ(number_text(0.1F, SampleType::f32), "0.1");
  EXPECT_EQ(time_text(3.14159), "3.14 µs");
  EXPECT_EQ(time_text(999.7), "1.00 ms");
  EXPECT_EQ(parse_size("32x8"), (Size{32, 8}));
  EXPECT_EQ(parse_size("32x"), std::nullopt);
}

TEST(Memory, ARequestThatCannotFitIsRefusedWithItsSize) {
  EXPECT_THAT([] { require_host_memory(5'000'000'000'000'000); },
              throws<Refusal>("needs 5000000 GB"));
}

TEST(Memory, AndSoOnTheCard) {
  const Simulator simulator;
  const Device& device =
      device_choice().simulates ? static_cast<const Device&>(simulator) : require_card(machine());
  EXPECT_THAT([&] { DeviceImage(device, Layout{SampleType::f64, 1 << 20, 1 << 20}); },
              throws<Refusal>("8796 GB"));
  const SharedTask task = task_of("sobel", sample("sample:noise:40x30"));
  EXPECT_EQ(verdict_of(request_of(task, "tuned"), output_of(task)).reason, "");
}

}  // namespace
}  // namespace ks::test
