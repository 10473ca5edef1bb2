// trace on scenes whose surface is known, and on labelled scans.
#include <filesystem>
#include <fstream>
#include <random>

#include "app/sources/samples.hpp"
#include "gpu/filters/trace/levels.hpp"
#include "tests/support/simulation_budget.hpp"

namespace ks::test {
namespace {

using Scenery = std::function<double(int x, int y)>;

constexpr double air = 20;
constexpr double tissue = 120;

SharedInput scan_of(Size size, const Scenery& sample_at, SampleType type = SampleType::u8) {
  Values samples;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) samples.push_back(sample_at(x, y));
  }
  return input_of(type, size.width, samples);
}

Scenery tissue_from(int row) {
  return [row](int, int y) { return y >= row ? tissue : air; };
}

Values traced(const SharedInput& scan, const Assignments& assignments = {}) {
  return reference_values("trace", scan, assignments);
}

// A gap counts as the bottom row, and columns labelled -1 do not count.
double mean_row_error(const SharedInput& scan, const Values& labels) {
  const Values rows = traced(scan);
  double sum = 0;
  int count = 0;
  for (std::size_t x = 0; x < rows.size(); ++x) {
    if (labels.at(x) < 0) continue;
    sum += std::abs((rows[x] < 0 ? scan->grey->height() - 1 : rows[x]) - labels[x]);
    ++count;
  }
  return sum / count;
}

TEST(Trace, CostsWorkedByHand) {
  using namespace trace;
  EXPECT_EQ(cost_of(0, free_cover, 0), 384 / 4);
  EXPECT_EQ(cost_of(40, 0, 0), (384 - 2 * 40) / 4);
  EXPECT_EQ(cost_of(200, 0, 0), (384 - 200 - 96) / 4);
  EXPECT_EQ(cost_of(200, 0, 128), (384 - 296 / 2) / 4);
  EXPECT_EQ(cost_of(-40, free_cover + 64, 128), (384 + 40 + 40) / 4);
  EXPECT_EQ(cover_below(100, 255, 0), 117);
  EXPECT_EQ(cover_below(100, background_tone, 0), 95);
  EXPECT_EQ(glass_likeness(background_sum + 960, background_sum + 192), (1920 - 960 - 768) / 4);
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
  const auto layers = [](int, int y) {
    return y < 24 ? air : y < 56 ? 90 : y < 72 ? 50 : y < 96 ? 230 : 70;
  };
  EXPECT_THAT(traced(scan_of({60, 130}, layers)), testing::Each(testing::DoubleNear(24, 1)));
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
  EXPECT_LE(mean_row_error(scan, truth), 0.7);
}

Values labels_in(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  Values rows;
  while (std::getline(file, line)) rows.push_back(std::stod(line.substr(line.find(',') + 1)));
  return rows;
}

TEST(Trace, IsAccurateOnLabelledScans) {
  const auto sets = std::filesystem::path(KERNELSCOPE_SOURCE) / "../shared/data/oct";
  if (!exists(sets)) GTEST_SKIP() << "there are no labelled scans in " << sets;
  for (const auto& [set, most] : {std::pair{"retina", 0.7}, {"skin", 4.0}}) {
    double sum = 0;
    int count = 0;
    for (std::filesystem::path path : std::filesystem::directory_iterator(sets / set)) {
      if (path.extension() != ".png") continue;
      const SharedInput scan = sample(path.string());
      sum += mean_row_error(scan, labels_in(path.replace_extension(".surface.csv")));
      ++count;
    }
    EXPECT_LE(sum / count, most) << set;
  }
}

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
  for (const char* name :
       {"sample:noise:37x32768", "sample:chart:32768x70", "sample:chart:900x7001"}) {
    const SharedTask task = task_of("trace", sample(name), {{"smoothness", "100"}});
    for (const Block block : {Block{32, 1}, {1024, 1}}) {
      EXPECT_EQ(budget.fault_in({task, &task->filter->variant("tuned"), block}, "cpu-tuned"), "")
          << name << ' ' << size_text(block);
    }
  }
}

}  // namespace
}  // namespace ks::test
