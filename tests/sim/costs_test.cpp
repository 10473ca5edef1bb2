// Counts, slow findings, maps and stories: a tiny kernel and its report each.
#include <tbb/task_arena.h>

#include <format>
#include <fstream>
#include <numeric>

#include "gpu/measure/explanation.hpp"
#include "tests/sim/tiny_kernel.hpp"
#include "tests/support/kernels.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;

constexpr const char* of_floats = "#pragma kernelscope types f32\n";

// A kernel that declares a filter, explained for an H200.
class Costed {
 public:
  Costed(const std::string& text, const SharedInput& input, const ExplainOptions& options = {})
      : text_(text), kernel_("tiny.cu", {{"tiny.cu", text}}, nullptr) {
    const Filter& filter = *kernel_.new_filter();
    const Variant& variant = kernel_.variants().front();
    Progress progress;
    it = explain(
        Machine{},
        {plan_task(filter, input, Settings(filter.params)), &variant, variant.blocks.preferred},
        options, progress);
  }

  [[nodiscard]] const cost::Counts& at(const std::string& words) const {
    return it.profile.lines.at({"tiny.cu", line_of(text_, words)});
  }

  // The findings are one, of the kind and on a line that is marked, or none where nothing is.
  [[nodiscard]] testing::AssertionResult is_as_marked() const {
    const bool has_mark = text_.find("// <- ") != std::string::npos;
    const bool is_right = it.findings.size() == (has_mark ? 1 : 0) &&
                          (!has_mark || is_marked(text_, it.findings.front()));
    return testing::AssertionResult(is_right) << text_ << findings_text(it.findings);
  }

  Explanation it;

 private:
  std::string text_;
  UserKernel kernel_;
};

Explanation explained_variant(const std::string& filter_name, const std::string& name,
                              const std::string& input, const ExplainOptions& options = {}) {
  const Filter& filter = filter_named(filter_name);
  const Variant& variant = filter.variant(name);
  Progress progress;
  return explain(Machine{},
                 {plan_task(filter, sample(input), Settings(filter.params)), &variant,
                  variant.blocks.preferred},
                 options, progress);
}

std::vector<Finding::Kind> kinds_in(const Explanation& explanation) {
  std::vector<Finding::Kind> kinds(explanation.findings.size());
  std::ranges::transform(explanation.findings, kinds.begin(), &Finding::kind);
  return kinds;
}

// Two warps, so that a count over 2 is that of one request.
Costed one_block(const std::string& body) {
  return {replaced(tiny_kernel(body, of_floats), "#pragma kernelscope block",
                   "#pragma kernelscope grid 1\n#pragma kernelscope block"),
          sample("sample:noise:128x64:f32")};
}

TEST(Counts, ARequestTakesTheSectorsThatItTouches) {
  for (const auto& [load, sectors] :
       std::vector<std::pair<std::string, int>>{{"in[x + 64]", 4},
                                                {"in[x + 65]", 5},
                                                {"in[2 * x]", 8},
                                                {"in[x * pitch]", 32},
                                                {"in[95 - x]", 4},
                                                {"in[y + 40]", 1},
                                                {"in[x % 2 * pitch + x / 2]", 4}}) {
    const cost::Counts counts = one_block("out[at] =\n" + load + ";").at(load);
    EXPECT_EQ(counts.load_requests, 2) << load;
    EXPECT_EQ(counts.load_sectors, 2 * sectors) << load;
  }
  const cost::Counts totals = one_block("if (x < 8) out[at] = v;").it.profile.totals;
  EXPECT_EQ(totals.store_requests, 2);
  EXPECT_EQ(totals.store_sectors, 2);
}

TEST(Counts, SharedMemoryTakesAPassForEachWordOfABank) {
  for (const auto& [load, passes] : std::vector<std::pair<std::string, int>>{
           {"tile[x]", 1},
           {"tile[y]", 1},
           {"tile[2 * x]", 2},
           {"tile[32 * x]", 32},
           {"tile[33 * x]", 1},
           {"tile[x / 16 * 32]", 2},
           {"sum(reinterpret_cast<float4*>(tile)[x])", 4},
           {"sum(reinterpret_cast<float4*>(tile)[2 * x])", 8}}) {
    const Costed run = one_block(R"(
      __shared__ __align__(16) float tile[1088];
      [[maybe_unused]] const auto sum = [](float4 it) { return it.x + it.y + it.z + it.w; };
      for (int i = t; i < 1088; i += 64) tile[i] = v;
      __syncthreads();
      out[at] = )" + load + ";");
    const cost::Counts& totals = run.it.profile.totals;
    EXPECT_EQ(totals.shared_requests, 34 + 2) << load;
    EXPECT_EQ(totals.shared_passes, 34 + 2 * passes) << load;
    EXPECT_EQ(totals.barriers, 2);
  }
}

TEST(Counts, LanesIdleInALongBranchButNotInAShortOne) {
  const char* loop = "for (int i = 0; i < width; ++i) v = v * v + 0.25f;";
  EXPECT_NEAR(
      one_block(std::format("if (x % 4 == 0)\n{}\nout[at] = v;", loop)).at(loop).active_lanes(), 8,
      0.3);
  EXPECT_NEAR(
      one_block("out[at] = v; if (x % 4 == 0) out[at + 64] = v;").it.profile.totals.active_lanes(),
      32, 1e-6);
}

TEST(Counts, AtomicsAndConstantsAreNoLoadsOrStores) {
  const cost::Counts totals =
      Costed(tiny_kernel(
                 "atomicAdd(&out[at], table[x % 4] * double(v));",
                 std::string(of_floats) +
                     "#pragma kernelscope fill 0\n__constant__ double table[4] = {1, 2, 3, 4};"),
             sample("sample:noise:32x2:f32"))
          .it.profile.totals;
  EXPECT_EQ(totals.atomic_requests, 2);
  EXPECT_EQ(totals.load_requests, 2);
  EXPECT_EQ(totals.store_requests, 0);
  EXPECT_EQ(totals.fp64_instructions, 2 * 3);
}

TEST(Counts, AreTheSameOnAnyNumberOfCoresAndAddUpByLine) {
  const auto on = [](int cores) {
    return tbb::task_arena(cores).execute(
        [] { return explained_variant("similar", "break", "sample:noise:70x33").profile; });
  };
  const cost::Profile alone = on(1);
  const cost::Profile together = on(4);
  EXPECT_EQ(alone.limits.estimate_us, together.limits.estimate_us);
  cost::Counts sum;
  for (const auto& [place, counts] : together.lines) sum += counts;
  for (const cost::CountKind& kind : cost::count_kinds)
    EXPECT_NEAR(sum.*kind.field, alone.totals.*kind.field, 1e-3) << kind.key;
}

TEST(Counts, ASampleIsScaledToTheWhole) {
  const cost::Profile whole = explained_variant("sobel", "tile", "sample:chart").profile;
  const cost::Profile part =
      explained_variant("sobel", "tile", "sample:chart", {.budget = 400'000}).profile;
  EXPECT_EQ(whole.sampled, 1);
  EXPECT_LT(part.sampled, 0.1);
  EXPECT_NEAR(part.totals.load_sectors / whole.totals.load_sectors, 1, 0.02);
  EXPECT_NEAR(part.limits.estimate_us / whole.limits.estimate_us, 1, 0.02);
}

TEST(Counts, RoundsRefineUntilAllIsCountedOrTheTimeIsUp) {
  const Request request =
      explained_variant("sobel", "global", "sample:chart:2048x1024", {.budget = 1}).request;
  Progress progress;
  Values shares;
  const Explanation whole =
      explain_in_rounds(Machine{}, request, {}, 600, progress,
                        [&](const Explanation& it) { shares.push_back(it.profile.sampled); });
  EXPECT_THAT(shares, ElementsAre(testing::Lt(0.5)));
  EXPECT_TRUE(whole.is_whole());
  EXPECT_EQ(explain_in_rounds(Machine{}, request, {}, 0, progress).profile.sampled, shares.at(0));
}

struct SlowCase {
  const char* name;
  std::string body;
  std::string before = of_floats;
};

class Slow : public testing::TestWithParam<SlowCase> {};

TEST_P(Slow, IsAsMarked) {
  const auto& [name, body, before] = GetParam();
  // Blocks of 32x8, since smaller ones would be limited by their launch.
  const std::string text = replaced(replaced(tiny_kernel(body, before), "32x2", "32x8"),
                                    "blockIdx.y * 2", "blockIdx.y * 8");
  const bool is_float = before.find("f32") != std::string::npos;
  EXPECT_TRUE(Costed(text,
                     sample(is_float ? "sample:noise:1024x1024:f32" : "sample:noise:1024x1024"),
                     {.budget = 1'000'000})
                  .is_as_marked());
}

std::string through_tile(int row_length, const char* mark) {
  return std::format(R"(
    __shared__ float tile[32][{}];
    for (int i = 0; i < 32; i += 8) tile[threadIdx.y + i][threadIdx.x] = v + i;
    __syncthreads();
    for (int i = 0; i < 6; ++i) v += tile[threadIdx.x][(threadIdx.y * 3 + i * 5) & 31];{}
    out[at] = v;)",
                     row_length, mark);
}

std::string two_curves(const char* condition, const char* mark) {
  return std::format(R"(
    if ({0}) for (int i = 0; i < width / 16; ++i) v = v * v + 0.1f;{1}
    else for (int i = 0; i < width / 16; ++i) v = fminf(v * 1.1f, 0.9f);{1}
    out[at] = v;)",
                     condition, mark);
}

std::string bell(const char* suffix, const char* mark) {
  return std::format("for (int i = 1; i < 8; ++i) v += exp(-0.5{} * v * i);{}\nout[at] = v;",
                     suffix, mark);
}

std::string wrapped(const char* divisor, const char* mark) {
  return std::format(
      "for (unsigned i = 1; i < 12; ++i) v += in[y * pitch + (x + i) % {}];{}\nout[at] = v;",
      divisor, mark);
}

INSTANTIATE_TEST_SUITE_P(Each, Slow,
                         testing::ValuesIn(std::vector<SlowCase>{
                             {"ACopy", "out[at] = v;"},
                             {"ATranspose", "out[x * pitch + y] = v;  // <- uncoalesced"},
                             {"AByteEach",
                              "for (int i = 1; i < 9; ++i) v ^= in[max(y - i, 0) * pitch + x];  // "
                              "<- narrow-access\nout[at] = v;",
                              ""},
                             {"AByteEachAndMuchWork",
                              "for (int i = 0; i < width / 8; ++i) v = v * v + i;\nout[at] = v;",
                              ""},
                             {"ATileByColumns", through_tile(32, "  // <- bank-conflict")},
                             {"APaddedTile", through_tile(33, "")},
                             {"ABranchWithinWarps", two_curves("x % 2 == 0", "  // <- divergence")},
                             {"ABranchBetweenWarps", two_curves("y % 2 == 0", "")},
                             {"AnArrayIndexedByData", R"(
           float sums[16] = {};  // <- local-memory
           for (int i = 0; i < 12; ++i) sums[int(in[y * pitch + (x ^ i)] * 15)] += v;  // <- local-memory
           out[at] = sums[x % 16];)"},
                             {"AnArrayInRegisters", R"(
           float sums[4] = {};
           for (int i = 0; i < 12; ++i) sums[i % 4] += in[y * pitch + (x ^ i)];
           out[at] = sums[0] * sums[1] + sums[2] * sums[3];)"},
                             {"ANumberWithoutItsF", bell("", "  // <- fp64")},
                             {"ANumberWithItsF", bell("f", "")},
                             {"AVariableDivisor", wrapped("width", "  // <- division")},
                             {"AConstantDivisor", wrapped("1024", "")},
                             {"OneSumForAll", "atomicAdd(out, v);  // <- atomic-contention",
                              std::string(of_floats) + "#pragma kernelscope fill 0\n"},
                             {"AnAtomicEach", "atomicAdd(&out[at], v);",
                              std::string(of_floats) + "#pragma kernelscope fill 0\n"},
                             {"OneSumForEachBlock", R"(
           __shared__ float sum;
           if (t == 0) sum = 0;
           __syncthreads();
           atomicAdd(&sum, v);  // <- atomic-contention
           __syncthreads();
           out[at] = sum;)"}}),
                         [](const auto& test) { return test.param.name; });

TEST(SlowVariants, GetTheClassicFindingsAndTunedOnesNone) {
  const auto kinds = [](const char* filter, const char* variant, const char* input) {
    return kinds_in(explained_variant(filter, variant, input, {.budget = 3'000'000}));
  };
  const Explanation column = explained_variant("surface", "column", "sample:oct");
  EXPECT_THAT(kinds_in(column), ElementsAre(Finding::Kind::few_threads));
  EXPECT_EQ(column.findings.at(0).place, column.profile.kernels.at(0).place);
  EXPECT_EQ(column.profile.limits.limiter(), cost::Resource::latency);
  EXPECT_THAT(kinds("sobel", "global", "sample:chart"), ElementsAre(Finding::Kind::narrow_access));
  EXPECT_THAT(kinds("similar", "break", "sample:oct"),
              testing::Contains(Finding::Kind::divergence));
  EXPECT_THAT(kinds("sobel", "four-wide", "sample:chart"), ElementsAre());
  for (const char* filter : {"surface", "sobel", "erode", "similar"})
    EXPECT_THAT(kinds(filter, "tuned", "sample:oct"), ElementsAre()) << filter;
}

TEST(LocalMemory, IsAsTheCubinHasIt) {
  const SharedInput input = sample("sample:noise:1024x256:f32");
  const Costed removed_by_ptxas(
      tiny_kernel("volatile float u = v; for (int i = 0; i < 30; ++i) u = u + 1; out[at] = u;",
                  of_floats),
      input, {.budget = 100'000});
  EXPECT_EQ(removed_by_ptxas.it.profile.totals.local_requests, 0);

  const std::string spilling = replaced(tiny_kernel(R"(
    float all[96];
#pragma unroll
    for (int i = 0; i < 96; ++i) all[i] = in[y * pitch + (x ^ i)];
#pragma unroll
    for (int round = 1; round < 7; ++round) {
#pragma unroll
      for (int i = 0; i < 96; ++i) all[i] += all[(i * 7 + round * 13) % 96];
    }
#pragma unroll
    for (const float one : all) v *= one;
    out[at] = v;)",
                                                    of_floats),
                                        "__global__ void", "__global__ void __maxnreg__(24)");
  const Costed spilled(spilling, input, {.budget = 100'000});
  EXPECT_THAT(kinds_in(spilled.it), testing::Contains(Finding::Kind::local_memory));
  EXPECT_EQ(spilled.it.profile.kernels.at(0).machine_code->registers, 24);
}

TEST(LocalMemory, VolatileCoordinatesChangeNothing) {
  const cost::Profile plain = explained_variant("sobel", "texture", "sample:noise:64x64").profile;
  const cost::Profile tricked =
      explained_variant("sobel", "texture-volatile", "sample:noise:64x64").profile;
  if (!plain.kernels.at(0).machine_code) GTEST_SKIP() << "this build has no machine code";
  EXPECT_EQ(tricked.totals.texture_requests, plain.totals.texture_requests);
  EXPECT_NEAR(tricked.totals.instructions / plain.totals.instructions, 1, 0.1);
}

TEST(Maps, CreditEachOutputWithWhatItsThreadDid) {
  const Explanation column =
      explained_variant("surface", "column", "sample:oct", {.makes_maps = true});
  const Image& instructions = *column.maps->of(cost::Map::instructions);
  // The pit is the deepest part of the surface.
  EXPECT_GT(instructions.value(360, 0), 1.5 * instructions.value(5, 0));

  const Explanation wide =
      explained_variant("sobel", "four-wide", "sample:noise:256x16", {.makes_maps = true});
  const Values sectors = values_of(*wide.maps->of(cost::Map::sectors));
  const cost::Counts& totals = wide.profile.totals;
  EXPECT_NEAR(std::reduce(sectors.begin(), sectors.end()),
              totals.load_sectors + totals.store_sectors, 0.1);
  const Image& writers = *wide.maps->writers;
  EXPECT_EQ((Values{writers.value(127, 0), writers.value(0, 3), writers.value(128, 9)}),
            (Values{0, 3, 3 * 32 + 1}));
}

TEST(Maps, LanesIdleOnRoughGroundAndNotInTheSky) {
  const Explanation run = explained_variant("similar", "break", "sample:hills",
                                            {.budget = 8'000'000, .makes_maps = true});
  const auto mean_of_rows = [&](int first, int end) {
    const Image& idle = *run.maps->of(cost::Map::idle_lanes);
    Values counted;
    for (int y = first; y < end; ++y) {
      for (int x = 32; x < idle.width() - 32; ++x) counted.push_back(idle.value(x, y));
    }
    std::erase_if(counted, [](double value) { return std::isnan(value); });
    return std::reduce(counted.begin(), counted.end()) / static_cast<double>(counted.size());
  };
  EXPECT_LT(mean_of_rows(16, 48), 1);
  EXPECT_GT(mean_of_rows(220, 270), 6);
}

TEST(Stories, NameTheWriterAndWhatItReadWhetherSearchedForOrNot) {
  const Request request = explained_variant("sobel", "global", "sample:noise:200x40").request;
  Progress progress;
  for (const double work : {0.0, 1e12}) {
    const cost::Story story = story_of(Machine{}, request, {70, 21}, work, progress);
    ASSERT_TRUE(story.writer);
    EXPECT_EQ(story.writer->block, (sim::Index3{2, 2, 0}));
    EXPECT_EQ(story.writer->thread, (sim::Index3{6, 5, 0}));
    EXPECT_EQ(story.thread_reads,
              (std::set<cost::Point>{
                  {69, 20}, {70, 20}, {71, 20}, {69, 21}, {71, 21}, {69, 22}, {70, 22}, {71, 22}}));
    EXPECT_EQ(story.warp_reads.size(), 3 * 34);
    EXPECT_EQ(story.sectors.size(), 9);
    EXPECT_TRUE(story.sectors.contains({32, 20}));
  }
}

SharedInput part_of_landscape(const Path& path, bool as_floats) {
  const SharedInput whole = sample(path);
  Values samples;
  for (int y = 1000; y < 1768; ++y) {
    for (int x = 1400; x < 2424; ++x)
      samples.push_back(whole->grey->value(x, y) / (as_floats ? 255 : 1));
  }
  return image_input("part", image_of(as_floats ? SampleType::f32 : SampleType::u8, 1024, samples));
}

TEST(SlowExamples, GetTheirMarkedFindingsAndTheCardsCounts) {
  const Path shared = Path(KERNELSCOPE_SOURCE) / "../shared";
  std::ifstream table(shared / "kernels/slow/counts.tsv");
  if (!table) GTEST_SKIP() << "there are no kernels in " << shared;
  const Path photograph = shared / "data/photos/landscape.jpg";
  const std::array inputs{part_of_landscape(photograph, false),
                          part_of_landscape(photograph, true)};
  table.ignore(1000, '\n');
  for (std::string name, type; table >> name >> type;) {
    const Costed run(
        (std::ostringstream() << std::ifstream(shared / "kernels/slow" / name).rdbuf()).str(),
        inputs.at(type == "u8" ? 0 : 1));
    EXPECT_TRUE(run.is_as_marked());
    const cost::Counts& it = run.it.profile.totals;
    for (const auto& [counted, tolerance] :
         std::vector<std::pair<double, double>>{{it.instructions, 0.35},
                                                {it.active_lanes(), 0.1},
                                                {it.load_requests, 0.02},
                                                {it.load_sectors, 0.02},
                                                {it.store_requests, 0.02},
                                                {it.store_sectors, 0.02},
                                                {it.shared_passes, 0.05},
                                                {run.it.profile.limits.estimate_us, 0.5}}) {
      double on_card = 0;
      table >> on_card;
      EXPECT_NEAR(counted, on_card, tolerance * on_card) << name;
    }
  }
}

}  // namespace
}  // namespace ks::test
