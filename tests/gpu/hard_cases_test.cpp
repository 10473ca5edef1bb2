// Inputs that random ones seldom hit: what pruning must survive, slow work, and the pitfalls.
#include <fmt/format.h>

#include <future>
#include <random>

#include "gpu/filters/minconv/minconv.hpp"
#include "tests/support/simulation_budget.hpp"

namespace ks::test {
namespace {

Values generated(int length, const std::function<double(int)>& value_at) {
  Values values(static_cast<std::size_t>(length));
  for (int i = 0; double& value : values) value = value_at(i++);
  return values;
}

Values uniform(int length, double least, double most, u32 seed) {
  std::mt19937 random(seed);
  return generated(
      length, [&](int) { return std::lerp(least, most, static_cast<double>(random()) / 0x1p32); });
}

class Tuned : public testing::TestWithParam<std::string> {
 protected:
  std::string fault_in(const SharedTask& task) {
    return budget_.fault_in(request_of(task, GetParam()));
  }

  // On the GPU also with the kernel that prunes, which `tuned` keeps for much longer series.
  std::string fault_in_pruning(const SharedTask& task) {
    if (GetParam() != "tuned" || task->operand->width() == 1) return fault_in(task);
    Variant pruning = task->filter->variant("tuned");
    pruning.prepare = minconv::prepare_tuned_long;
    return fault_in(task) + budget_.fault_in({task, &pruning, pruning.blocks.preferred});
  }

 private:
  SimulationBudget budget_;
};

TEST_P(Tuned, PruningIsExact) {
  constexpr int n = 6100;
  const auto ramp = [](double start, double slope) {
    return generated(n, [=](int i) { return start + slope * i; });
  };
  const Values zigzag = generated(n, [](int i) { return i % 2 * 2 - 1; });
  const std::vector<std::pair<Values, Values>> pairs{
      {Values(n, 7), Values(n, 7)},
      {ramp(0, 1), ramp(0, 1)},
      {ramp(0, 1), ramp(0, -1)},
      {ramp(-9000, 1), ramp(3000, 1)},
      {ramp(-20000, 1), ramp(-20000, 1)},
      {zigzag, zigzag},
      {uniform(n, -1e6, 1e6, 1), uniform(n, -1e6, 1e6, 2)},
      {Values(n, -0.0), uniform(n, 0, 3, 3)},
      {uniform(1, -9, 9, 4), uniform(100'000, -9, 9, 5)},
      {uniform(100'000, -1e4, 1e4, 6), uniform(400, -1e4, 1e4, 7)},
      {uniform(n, 1e9, 1073741823, 8), uniform(n, -1073741824, 1073741823, 9)}};
  for (const SampleType type : {SampleType::f32, SampleType::f64, SampleType::i32}) {
    for (int index = 0; const auto& [a, b] : pairs) {
      EXPECT_EQ(fault_in_pruning(task_of("minconv", series_of(type, a, b))), "")
          << name_of(type) << ' ' << index;
      ++index;
    }
  }
}

TEST_P(Tuned, PruningSurvivesInfinitiesAndOverflow) {
  constexpr int n = 6100;
  const Values sparse = generated(n, [](int i) { return i % 997 == 5 ? -i : double{inf}; });
  for (const Values& a :
       {Values(n, inf), sparse, uniform(n, -3e38, 3e38, 1), uniform(n, 0, 1e-42, 2)}) {
    EXPECT_EQ(fault_in_pruning(task_of("minconv", series_of(SampleType::f32, a, a))), "");
  }
}

// Sums of both signs that cannot be pruned, from subnormal to overflowing, among other magnitudes.
TEST_P(Tuned, PruningSurvivesSumsOfBothSigns) {
  constexpr int n = 6100;
  const Values wobble = uniform(n, 1, 1.9, 3);
  for (const double scale : {1e-42, 1e-27, 0.3, 1.7e38}) {
    for (const double rare : {1.0, 0x1p-4, 0x1p-6, 1e-9, double{inf}}) {
      const Values a = generated(n, [&](int i) {
        return scale * wobble[static_cast<std::size_t>(i)] * (i % 331 == 1 ? rare : i % 2 * 2 - 1);
      });
      const Values b =
          generated(n + 777, [&](int i) { return scale * (i % 2 == 0 ? -0.7 : 1.95); });
      EXPECT_EQ(fault_in_pruning(task_of("minconv", series_of(SampleType::f32, a, b))), "")
          << scale << ' ' << rare;
    }
  }
}

TEST_P(Tuned, SurfaceAtEveryDistanceFromTheSeamsOfATallScan) {
  constexpr int width = 330;
  constexpr int height = 2200;
  for (const int depth : {1, 3, 32}) {
    // A run just long enough in each triple of columns, under one that is a row short.
    const Values samples = generated(width * height, [&](int i) {
      const int triple = i % width / 3;
      const int below = i / width - (triple < 55 ? 990 + triple : 1945 + triple);
      return (below >= 0 && below < depth) || (below < -1 && below >= -depth) ? 200 : 1;
    });
    EXPECT_EQ(fault_in(task_of("surface", input_of(SampleType::u8, width, samples),
                               {{"depth", std::to_string(depth)}})),
              "");
  }
}

TEST_P(Tuned, ErodeAtEveryWindowLength) {
  const SharedInput noise = input_of(SampleType::u16, 19, uniform(19 * 420, 0, 65535, 1));
  for (int length = 1; length <= 255; length += 2) {
    ASSERT_EQ(
        fault_in(task_of("erode", noise, {{"width", "1"}, {"height", std::to_string(length)}})), "")
        << length;
  }
}

TEST_P(Tuned, ErodeAtEveryWindowWidth) {
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    const SharedInput noise = sample(fmt::format("sample:noise:1001x2:{}", name_of(type)));
    for (int width = 1; width <= 255; width += 2) {
      const Assignments rectangle{{"op", width % 8 < 4 ? "dilate" : "open"},
                                  {"width", std::to_string(width)},
                                  {"height", "1"}};
      ASSERT_EQ(fault_in(task_of("erode", noise, rectangle)), "") << name_of(type) << ' ' << width;
    }
  }
}

// Each 3×3 cell has the gradient (2a, 2b) at its centre. With b near √a its norm is within a hair
// of 2a + 1, where an approximate root may round the wrong way. Bytes get every pair.
TEST_P(Tuned, SobelRootsAreExactBesideWholeNumbers) {
  const auto expect_exact = [&](SampleType type, int cells, const auto& pair_of) {
    constexpr int across = 128;
    const Values samples = generated(9 * cells, [&](int i) {
      const int x = i % (3 * across);
      const int y = i / (3 * across);
      const auto [a, b] = pair_of(y / 3 * across + x / 3);
      return x % 3 == 2 && y % 3 == 1 ? a : x % 3 == 1 && y % 3 == 2 ? b : 0;
    });
    EXPECT_EQ(fault_in(task_of("sobel", input_of(type, 3 * across, samples), {{"norm", "l2"}})),
              "");
  };
  expect_exact(SampleType::u8, 128 * 128,
               [](int cell) { return std::pair{cell % 128, cell / 128}; });
  expect_exact(SampleType::u16, 128 * 256,
               [](int a) { return std::pair{a, static_cast<int>(std::sqrt(a)) + a % 2}; });
}

TEST_P(Tuned, SimilarWhereEveryDifferenceIsTheLargest) {
  const SharedInput dot = input_of(
      SampleType::u8, 90, generated(90 * 90, [](int i) { return i % 1301 == 0 ? 255 : 0; }));
  EXPECT_EQ(fault_in(task_of("similar", dot, {{"radius", "20"}, {"k", "16"}})), "");
}

// The 8-bit kernel merges only some of the farther batches, and takes a large window in rounds.
TEST_P(Tuned, SimilarAmongManyTiesInLargeWindows) {
  for (const double levels : {2, 40, 256}) {
    Values samples = uniform(104 * 52, 0, levels, 5);
    for (double& sample : samples) sample = std::floor(sample) * std::floor(255 / (levels - 1));
    const SharedInput image = input_of(SampleType::u8, 104, samples);
    for (const auto& [radius, k] : {std::pair{"6", "8"}, {"9", "16"}, {"23", "3"}}) {
      EXPECT_EQ(fault_in(task_of("similar", image, {{"radius", radius}, {"k", k}})), "")
          << levels << " levels, radius " << radius;
    }
  }
}

// Every candidate beats the list, so each lane's queue is as full as it can be.
TEST_P(Tuned, SimilarWhereFartherPixelsAreCloserInValue) {
  constexpr int side = 41;
  const Values crater = generated(side * side, [](int i) {
    const double square = std::pow(i % side - side / 2, 2) + std::pow(i / side - side / 2, 2);
    return square == 0 ? 0 : 60'000 - 50 * square;
  });
  for (const SampleType type : {SampleType::u16, SampleType::f32}) {
    for (const char* k : {"3", "16"})
      EXPECT_EQ(fault_in(task_of("similar", input_of(type, side, crater), {{"k", k}})), "") << k;
  }
}

TEST_P(Tuned, SobelOfTheLargestAndSmallestFloats) {
  for (const double scale : {1e-30, 1e30}) {
    const SharedInput image = input_of(SampleType::f32, 50, uniform(2500, -scale, scale, 1));
    EXPECT_EQ(fault_in(task_of("sobel", image, {{"norm", "l2"}})), "");
  }
}

INSTANTIATE_TEST_SUITE_P(On, Tuned, testing::Values("cpu-tuned", "tuned"),
                         [](const auto& name) { return name.param == "tuned" ? "card" : "cpu"; });

Outcome outcome_of(const SharedTask& task, const std::string& variant) {
  return verdict_of(request_of(task, variant), output_of(task)).outcome;
}

TEST(Pitfalls, OverwriteLosesAMatchOnTheCpu) {
  // The first pixel meets the differences 5 and then 1, which takes the slot of 5.
  const SharedTask task = task_of("similar", input_of(SampleType::u8, 3, {0, 5, 1}), {{"k", "2"}});
  const Values matches = values_of(output_of(task, "cpu-overwrite"));
  EXPECT_EQ(Values(matches.begin(), matches.begin() + 4), (Values{2, 0, 0, 0}));
  EXPECT_EQ(outcome_of(task, "cpu-overwrite"), Outcome::differs);
}

TEST(Pitfalls, DifferOnTheCard) {
  const SharedTask noise = task_of("similar", sample("sample:noise:60x40"));
  EXPECT_EQ(outcome_of(noise, "overwrite"), Outcome::differs);
  EXPECT_EQ(values_of(output_of(noise, "overwrite")), values_of(output_of(noise, "cpu-overwrite")));

  EXPECT_EQ(outcome_of(noise, "overwrite-no-break"), Outcome::differs);
  const Image same = output_of(noise, "overwrite-no-break");
  const Image right = output_of(noise);
  for (int channel = 0; channel < 16; ++channel)
    EXPECT_EQ(same.value(30, 20, channel), right.value(30, 20, channel % 2));

  const SharedTask series = task_of(
      "minconv", series_of(SampleType::f32, uniform(5000, 1, 2, 1), uniform(5000, 1, 2, 2)));
  EXPECT_EQ(outcome_of(series, "block-bad-stride"), Outcome::differs);
}

// Cancels work that has begun to report, long before it would end.
void expect_cancellation(const SharedTask& task, const std::string& variant) {
  Progress progress;
  auto work = std::async(std::launch::async,
                         [&] { compute(machine(), placed(request_of(task, variant)), progress); });
  while (progress.fraction() == 0)
    ASSERT_EQ(work.wait_for(std::chrono::milliseconds(1)), std::future_status::timeout);
  progress.cancel();
  EXPECT_THROW(work.get(), Cancelled) << variant;
  EXPECT_LT(progress.fraction(), 0.9) << variant;
}

SharedTask long_ramps(int length) {
  const Values ramp = generated(length, [](int i) { return i; });
  return task_of("minconv", series_of(SampleType::f32, ramp, ramp));
}

TEST(SlowWork, StopsOnTheCpu) {
  expect_cancellation(long_ramps(1'000'000), "cpu-reference");
  expect_cancellation(long_ramps(1'000'000), "cpu-tuned");
  const SharedInput noise = sample("sample:noise:3000x2000");
  expect_cancellation(task_of("similar", noise, {{"radius", "32"}}), "cpu-reference");
  expect_cancellation(task_of("similar", noise, {{"radius", "32"}}), "cpu-tuned");
  expect_cancellation(task_of("erode", noise, {{"width", "255"}, {"height", "255"}}),
                      "cpu-reference");
}

TEST(SlowWork, StopsOnTheCard) {
  for (const char* variant : {"thread", "block", "warp"})
    expect_cancellation(long_ramps(machine().card ? 2'000'000 : 30'000), variant);
  const SharedInput noise =
      sample(machine().card ? "sample:noise:6000x4000" : "sample:noise:400x300");
  expect_cancellation(task_of("similar", noise, {{"radius", "32"}, {"k", "16"}}), "passes");
  expect_cancellation(task_of("erode", noise, {{"width", "255"}, {"height", "255"}}), "global");
}

TEST(SlowWork, BandsGiveTheSameResult) {
  KS_REQUIRE_CARD();
  const auto expect_same = [](const SharedTask& task, std::initializer_list<const char*> variants) {
    const Image expected = output_of(task, "cpu-tuned");
    for (const char* variant : variants)
      EXPECT_EQ(verdict_of(request_of(task, variant), expected).reason, "") << variant;
  };
  const SharedInput noise = sample("sample:noise:2900x2100");
  expect_same(
      task_of("erode", sample("sample:chart:1900x1500"), {{"width", "171"}, {"height", "171"}}),
      {"global", "tile"});
  expect_same(task_of("similar", noise, {{"radius", "32"}, {"k", "16"}}),
              {"break", "tile", "tuned"});
  expect_same(task_of("minconv", series_of(SampleType::f32, uniform(700'000, 0, 1, 1),
                                           uniform(800'000, 0, 1, 2))),
              {"thread", "block", "warp", "tuned"});
}

}  // namespace
}  // namespace ks::test
