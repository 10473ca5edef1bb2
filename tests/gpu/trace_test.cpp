// trace on scenes whose surface is known.
#include <random>

#include "app/sources/samples.hpp"
#include "gpu/filters/trace/levels.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/simulation_budget.hpp"

namespace ks::test {
namespace {

Values traced(const SharedInput& scan, const Assignments& assignments = {}) {
  return reference_values("trace", scan, assignments);
}

TEST(Trace, CostsWorkedByHand) {
  using namespace trace;
  EXPECT_EQ(cost_of(0, free_cover, 0), 480 / 4);
  EXPECT_EQ(cost_of(40, 0, 0), (480 - 2 * 40) / 4);
  EXPECT_EQ(cost_of(200, 0, 0), (480 - 200 - 128) / 4);
  EXPECT_EQ(cost_of(200, 0, 128), (480 - 328 / 2) / 4);
  EXPECT_EQ(cost_of(-40, free_cover + 64, 128), (480 + 40 + 40) / 4);
  EXPECT_EQ(cover_below(100, 255, cover_bias(0, 0)), 115);
  EXPECT_EQ(cover_below(100, background_tone, cover_bias(16, cover_for_depth(buried_rows))), 91);
  EXPECT_EQ(cover_below(100, background_tone, cover_bias(0, cover_for_depth(200))), 88);
  EXPECT_EQ(cover_below(100, background_tone, cover_bias(0, cover_for_depth(10))), 98);
  EXPECT_EQ(cover_below(0, 0, cover_bias(surest_glass, cover_for_depth(0))), fullest_cover);
  EXPECT_EQ(glass_likeness(background_sum + 960, background_sum + 96), (1920 - 480 - 1024) / 4);
  EXPECT_EQ(glass_likeness(background_sum + 960, background_sum + 960), 0);
}

TEST(Trace, FindsAStepInEveryTypeAtAnyGainAndOffset) {
  const Values step(30, 24);
  EXPECT_EQ(traced(scan_of({30, 70}, tissue_from(24))), step);
  const auto between = [](double dark, double bright) {
    return [=](int, int y) { return y >= 24 ? bright : dark; };
  };
  EXPECT_EQ(traced(scan_of({30, 70}, between(0, 255))), step);
  EXPECT_EQ(traced(scan_of({30, 70}, between(40000, 40300), SampleType::u16)), step);
  EXPECT_EQ(traced(scan_of({30, 70}, between(-80, -35), SampleType::f32)), step);
  EXPECT_EQ(traced(scan_of({30, 70}, between(1e-9, 3e-9), SampleType::f32)), step);
  // A band that is thinner than the blur and the edge's four rows is placed less exactly.
  EXPECT_THAT(traced(sample("sample:band:504")), testing::Each(testing::DoubleNear(504, 1)));
}

TEST(Trace, PaddingAndMissingSamplesAreNoEdge) {
  for (const double missing : Values{0, nan, inf, -inf, 3e38}) {
    const auto padded = [&](int, int y) { return y < 24 ? missing : y < 56 ? 1000 : 1100; };
    EXPECT_EQ(traced(scan_of({30, 100}, padded, SampleType::f32)), Values(30, 56)) << missing;
  }
}

TEST(Trace, PassesUnderGlassUnlessAskedToFollowIt) {
  const SharedInput scan = scan_of(
      {60, 150}, [](int x, int y) { return y >= 24 && y < 30 ? 160 : tissue_from(64)(x, y); });
  EXPECT_EQ(traced(scan), Values(60, 64));
  EXPECT_THAT(traced(scan, {{"follow", "glass"}}), testing::Each(testing::DoubleNear(24, 1)));
}

TEST(Trace, TakesTheTopLayerThoughADeeperOneIsBrighter) {
  EXPECT_THAT(traced(scan_of({60, 130}, two_layers)), testing::Each(testing::DoubleNear(24, 1)));
}

TEST(Trace, SkipHidesWhatIsAboveIt) {
  const SharedInput scan = scan_of(
      {40, 170}, [](int x, int y) { return y >= 16 && y < 56 ? tissue : tissue_from(96)(x, y); });
  EXPECT_EQ(traced(scan), Values(40, 16));
  EXPECT_EQ(traced(scan, {{"skip", "64"}}), Values(40, 96));
  EXPECT_EQ(traced(scan, {{"skip", "99999999999"}}), Values(40, -1));
}

TEST(Trace, SmoothnessDecidesWhetherAPitIsEntered) {
  const SharedInput scan = scan_of(
      {100, 140}, [](int x, int y) { return tissue_from(std::abs(x - 50) < 12 ? 64 : 24)(x, y); });
  EXPECT_EQ(traced(scan)[50], 64);
  EXPECT_EQ(traced(scan, {{"smoothness", "100"}}), Values(100, 24));
}

TEST(Trace, ColumnsWithNoEdgeAreGaps) {
  EXPECT_EQ(traced(input_of(SampleType::u8, 1, {7})), Values{-1});
  EXPECT_EQ(traced(scan_of({30, 40}, tissue_from(0))), Values(30, -1));
  EXPECT_GE(std::ranges::count(traced(sample("sample:noise:300x200")), -1), 270);

  std::mt19937 random(1);
  const Values rows = traced(scan_of({300, 100}, [&](int x, int y) {
    return (x < 150 ? tissue_from(40)(x, y) : air) + static_cast<double>(random() % 20);
  }));
  EXPECT_THAT(Values(rows.begin(), rows.begin() + 145), testing::Each(testing::DoubleNear(40, 1)));
  EXPECT_THAT(Values(rows.begin() + 155, rows.end()), testing::Each(-1));
}

TEST(Trace, FollowsThePhantom) {
  const SharedInput scan = sample("sample:oct");
  Values truth(static_cast<std::size_t>(scan->grey->width()));
  for (int x = 0; double& row : truth) row = phantom_surface(x++, phantom_slices / 2);
  const Values rows = traced(scan);
  double errors = 0;
  for (std::size_t x = 0; x < rows.size(); ++x) errors += std::abs(rows[x] - truth[x]);
  EXPECT_LE(errors, 0.7 * static_cast<double>(rows.size()));
}

// A scan that needs one treatment, and whose surface is at row 96.
struct Ailment {
  const char* parameter;
  SharedInput (*scan)();
};

std::ostream& operator<<(std::ostream& out, const Ailment& ailment) {
  return out << ailment.parameter;
}

constexpr Size ailing_size{128, 320};

double slab(int /*x*/, int y) {
  return y >= 96 && y < 170 ? tissue : air;
}

// The padded scans of real sets are f32, so saturation must be judged by the values.
SharedInput padded() {
  return scan_of(
      ailing_size,
      [inner = speckled(slab)](int x, int y) {
        return y < 20 + x / 4 || y > 290 ? 255 : inner(x, y);
      },
      SampleType::f32);
}

SharedInput linear() {
  const Scenery logarithmic =
      speckled([](int x, int y) { return y >= 150 && y < 166 ? 240 : slab(x, y) * 0.7; });
  return scan_of(
      ailing_size, [&](int x, int y) { return std::pow(logarithmic(x, y) / 255, 4); },
      SampleType::f32);
}

SharedInput streaked() {
  return scan_of(ailing_size, [inner = speckled(slab)](int x, int y) {
    return x >= 56 && x < 72 ? 255 : inner(x, y);
  });
}

SharedInput sloping() {
  return scan_of(ailing_size,
                 speckled([](int x, int y) { return 150 - 0.45 * y + slab(x, y) / 2; }));
}

SharedInput cornea() {
  return scan_of(ailing_size, speckled([](int, int y) {
                   return y >= 96 && y < 130 ? air + 55 : y >= 230 && y < 290 ? 200 : air;
                 }));
}

class Treated : public testing::TestWithParam<Ailment> {
 protected:
  static bool is_said(const Assignments& assignments) {
    Progress progress;
    const SharedTask task = task_of("trace", GetParam().scan(), assignments);
    return std::ranges::any_of(task->filter->review(*task, {}, progress).treatments,
                               [](const Treatment& done) {
                                 return std::string_view(done.parameter) == GetParam().parameter;
                               });
  }
};

TEST_P(Treated, TheSurfaceIsFound) {
  EXPECT_THAT(traced(GetParam().scan()), testing::Each(testing::DoubleNear(96, 2)));
}

TEST_P(Treated, ItIsSaidAndCanBeSwitchedOff) {
  EXPECT_TRUE(is_said({}));
  EXPECT_FALSE(is_said({{GetParam().parameter, "false"}}));
}

TEST_P(Treated, AllVariantsAgreeEitherWay) {
  for (const char* is_on : {"true", "false"}) {
    const SharedTask task = task_of("trace", GetParam().scan(), {{GetParam().parameter, is_on}});
    for (const char* variant : {"cpu-tuned", "tuned"})
      EXPECT_EQ(verdict_of(request_of(task, variant), output_of(task)).reason, "")
          << variant << ' ' << is_on;
  }
}

INSTANTIATE_TEST_SUITE_P(For, Treated,
                         testing::Values(Ailment{"padding", padded}, Ailment{"linear", linear},
                                         Ailment{"streaks", streaked}, Ailment{"trend", sloping},
                                         Ailment{"topmost", cornea}),
                         testing::PrintToStringParamName());

TEST(Trace, StopsWhenCancelled) {
  const SharedTask task = task_of("trace", sample("sample:noise:300x200"));
  Progress progress;
  progress.cancel();
  for (const char* variant : {"cpu-reference", "cpu-tuned"})
    EXPECT_THROW(compute(machine(), request_of(task, variant), progress), Cancelled) << variant;
}

// Too tall for shared memory; so wide that the path takes several launches; and both.
TEST(Trace, TunedAtTheLimitsOfSize) {
  SimulationBudget budget;
  for (const char* name : {"sample:noise:9x4200", "sample:noise:37x32768", "sample:chart:32768x70",
                           "sample:chart:900x7001"}) {
    const SharedTask task = task_of("trace", sample(name), {{"smoothness", "100"}});
    for (const Block block : {Block{32, 1}, {1024, 1}}) {
      EXPECT_EQ(budget.fault_in({task, &task->filter->variant("tuned"), block}, "cpu-tuned"), "")
          << name << ' ' << size_text(block);
    }
  }
}

}  // namespace
}  // namespace ks::test
