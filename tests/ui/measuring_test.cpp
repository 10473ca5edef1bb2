// Benchmarks, recordings and the difference view, in real frames.
#include <fmt/format.h>

#include "app/stored/benchmark_files.hpp"
#include "tests/support/frames.hpp"
#include "ui/model/benchmark_tables.hpp"
#include "ui/model/time_scale.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

TEST_F(Frames, ABenchmarkTakesThoseTickedAndGoesOutOfDate) {
  open({.inputs = {terraces()}, .filter = "similar"});
  BenchmarkPlan plan = scene().measurements.plan;
  plan.left_out = {&scene().chosen.filter->reference()};
  apply(edit::ChangePlan{plan});
  press(ImGuiKey_R);
  const Benchmark benchmark = scene().measurements.benchmark.benchmarks.at(0);
  EXPECT_EQ(benchmark.rows.size(), 2);
  EXPECT_EQ(benchmark.row("cpu-overwrite")->rank, 0);
  EXPECT_GT(benchmark.display.value().drawing.median, 0);
  for (std::size_t tab = 0; tab < tab_names.size(); ++tab) {
    view().tab = static_cast<Tab>(tab);
    settle();
  }
  EXPECT_TRUE(scene().measurements.is_current(Measurement::benchmark, scene().chosen));
  apply(edit::SetValue{"k", {3}});
  EXPECT_FALSE(scene().measurements.is_current(Measurement::benchmark, scene().chosen));
  apply(edit::SetValue{"k", {8}});
  EXPECT_TRUE(scene().measurements.is_current(Measurement::benchmark, scene().chosen));
  apply(edit::ChooseBlock{{64, 2}});
  EXPECT_FALSE(scene().measurements.is_current(Measurement::benchmark, scene().chosen));

  apply(edit::SaveBenchmarks{edit::SaveBenchmarks::Format::markdown, {benchmark}});
  EXPECT_THAT(ImGui::GetClipboardText(), HasSubstr(R"(similar on %s \#\#.png)"));
}

TEST(BenchmarkTables, RowsFarApartNeverTieAndAChangeIsARatio) {
  const auto noisy = [](const char* name, double median) {
    return BenchmarkRow{.variant = name, .time = {median, median / 2, 9000, 9}};
  };
  Benchmark benchmark{.rows = {noisy("quick", 40), noisy("close", 44), noisy("slow", 2000)}};
  rank(benchmark.rows);
  const Table table = results_table(benchmark, "quick");
  EXPECT_THAT(table.rows[1].cells, testing::IsSupersetOf({"=1", "tie"}));
  EXPECT_EQ(table.rows[2].cells[0], "3");
  EXPECT_THAT(table.rows[2].cells, testing::Not(testing::Contains("tie")));

  const auto change = [&](double from, double to) {
    const Benchmark before{.rows = {noisy("tuned", from)}};
    const Benchmark after{.rows = {noisy("tuned", to)}};
    const Arguments cells =
        comparison_table(compare_benchmarks(before, after), "", "").rows.at(0).cells;
    return cells.at(4) + ' ' + cells.at(5);
  };
  EXPECT_EQ(change(2000, 40), "50.0× faster");
  EXPECT_EQ(change(40, 880), "22.0× slower");
}

TEST(SavedRows, ABadFieldAfterALongReasonIsRefused) {
  const std::string text = R"({"format": 1, "filter": "erode", "device": {"name": "A"}, "results": [
      {"variant": "tuned", "reason": "too long to lie inside the string", "median_us": 0}]})";
  EXPECT_THAT([&] { return parse_benchmarks(text); }, throws("its median_us is 0"));
}

TEST(TimeAxis, NamesRoundTimes) {
  const auto labels = [](int most) {
    Arguments words;
    for (const TimeTick& tick : log_ticks(1, 1000, most)) words.push_back(tick.label);
    return words;
  };
  EXPECT_EQ(labels(4), (Arguments{"1 µs", "10 µs", "100 µs", "1 ms"}));
  EXPECT_EQ(labels(2), (Arguments{"1 µs", "100 µs"}));
  EXPECT_EQ(labels(9).at(1), "3 µs");
}

TEST_F(Frames, ARecordingHasItsTimesAndAScreenshotNoFrameRate) {
  open({.inputs = {"recording:sobel", "sample:frame"}});
  const Benchmark& benchmark = scene().replay.recording->sets.at(0).at(0);
  const std::string words = words_on_screen();
  EXPECT_THAT(words, HasSubstr(time_text(benchmark.row("npp")->time.median)));
  EXPECT_THAT(words, testing::Not(HasSubstr("fps")));
}

TEST_F(Frames, ABenchmarksFigureFillsItsHeight) {
  open({.inputs = {terraces()}, .filter = "sobel"});
  press(ImGuiKey_R);
  ASSERT_EQ(scene().measurements.benchmark.benchmarks.at(0).rows.size(), 2);
  // Warnings depend on the machine's load, and each would add a gap.
  auto benchmarks = scene().measurements.benchmark.benchmarks;
  benchmarks.front().warnings.clear();
  apply(edit::Open{{folder.write("race.json", benchmarks_json(benchmarks))}});
  ASSERT_TRUE(view().shows_recording);
  const Image figure = screen().workbench().figure({Subject::benchmark});
  int empty_rows = 0;
  for (int y = 0; y < figure.height(); ++y) {
    const bool is_empty = std::ranges::all_of(
        figure.row(y), [](std::byte sample) { return sample == std::byte{255}; });
    empty_rows += is_empty ? 1 : 0;
  }
  EXPECT_LT(empty_rows, figure.height() / 5);
}

TEST_F(Frames, WithoutAVerdictTheReferenceNeverRuns) {
  open({.inputs = {terraces()}, .filter = "sobel", .no_verdict = true});
  press(ImGuiKey_R);
  EXPECT_EQ(scene().live.verdict.value().outcome, Outcome::unchecked);
  EXPECT_EQ(scene().live.reference.output, nullptr);
  EXPECT_EQ(scene().measurements.benchmark.benchmarks.at(0).row("cpu-tuned")->verdict.outcome,
            Outcome::unchecked);
  EXPECT_EQ(scene().measurements.benchmark.benchmarks.at(0).row("cpu-reference"), nullptr);
  apply(edit::ChooseView{"difference"});
  EXPECT_EQ(scene().derived.difference()->count(), 0);
}

TEST_F(Frames, AScreenshotSaysHowFarTheReferenceHasCome) {
  const Process screenshot(
      {kernelscope_path(), "screenshot", "sample:noise:1500x1000", "--filter", "erode", "--set",
       "width=255", "--set", "height=255", "--device", "cpu", "-o", "a.png"},
      folder.path());
  EXPECT_TRUE(eventually([&] {
    return screenshot.err().find("checking against the reference") != std::string::npos;
  }));
}

TEST_F(Frames, AStoppedBenchmarkKeepsWhatItHas) {
  open({.inputs = {"sample:noise:900x700"}, .filter = "erode"});
  apply(edit::ChangePlan{{.budget_seconds = 3000}});
  screen().workbench().apply(edit::Measure{});
  ASSERT_TRUE(eventually([&] {
    screen().frame();
    return !scene().measurements.benchmark.benchmarks.empty();
  }));
  apply(edit::Measure{});
  EXPECT_FALSE(scene().measurements.benchmark.benchmarks.at(0).rows.empty());
  EXPECT_TRUE(scene().live.is_current);
}

TEST_F(Frames, TheBlockMapAppliesAClickOrTheBest) {
  open({.inputs = {terraces()}, .filter = "sobel", .tab = "blocks"});
  const std::vector<Block> shapes = scene().chosen.variant->blocks.shapes();
  click(view().block_map.max - ImVec2{3, 3});
  EXPECT_EQ(scene().chosen.block(), shapes.back());
  apply(edit::Measure{Measurement::best_block});
  EXPECT_EQ(scene().measurements.block_benchmark.benchmarks.at(0).rows.size(), shapes.size());
  EXPECT_THAT(scene().notice.value().text,
              testing::StartsWith(fmt::format("{}×{} is the fastest", scene().chosen.block().width,
                                              scene().chosen.block().height)));
}

TEST_F(Frames, ASweepIsOutOfDateOnlyForOtherSettings) {
  open({.inputs = {terraces()}, .filter = "erode", .tab = "sweep"});
  apply(edit::Measure{Measurement::sweep, "width=3, 5,21"});
  EXPECT_EQ(scene().measurements.sweep.benchmarks.at(2).axis_value, 21);
  apply(edit::SetValue{"width", {9}});
  EXPECT_TRUE(scene().measurements.is_current(Measurement::sweep, scene().chosen));
  apply(edit::SetValue{"height", {9}});
  EXPECT_FALSE(scene().measurements.is_current(Measurement::sweep, scene().chosen));
  apply(edit::Measure{Measurement::sweep, "width=4"});
  EXPECT_THAT(scene().notice.value().text, HasSubstr("odd"));
}

TEST_F(Frames, ASavedBenchmarkOpensAloneOrBesideTheLiveOne) {
  open({.inputs = {terraces()}, .filter = "sobel"});
  press(ImGuiKey_R);
  const std::string file =
      folder.write("race.json", benchmarks_json(scene().measurements.benchmark.benchmarks));
  apply(edit::Open{{file}});
  view().show(Tab::results);
  view().shows_recording = false;
  EXPECT_THAT(words_on_screen(), testing::AllOf(HasSubstr("recorded"), HasSubstr("change")));
  open({.inputs = {file}});
  EXPECT_EQ(scene().chosen.filter->name, "sobel");
  EXPECT_TRUE(view().shows_recording);
  EXPECT_TRUE(scene().measurements.benchmark.benchmarks.empty());
  apply(edit::Open{{folder.write("cut.json", "{")}});
  EXPECT_THAT(scene().notice.value().text, HasSubstr("cut.json"));
  EXPECT_EQ(scene().replay.recording->name, file);
}

TEST_F(Frames, OneWrongPixelInEightMillionIsSeenAndJumpedTo) {
  const Variant& tuned = filter_named("erode").variant("cpu-tuned");
  Variant spoiled = tuned;
  spoiled.prepare = [&](const Job& job) {
    return in_sequence(
        {tuned.prepare(job), [job](Progress&) { job.output.as<u8>()(3001, 1234) ^= 1; }});
  };
  open({.inputs = {"sample:chart:3264x2448"}, .filter = "erode", .against = "cpu-tuned"});
  EXPECT_NE(colour_of_pixel(3001, 1234), colour::bad);
  apply(edit::ChooseVariant{&spoiled});
  EXPECT_LT(view().camera.zoom, 0.25);
  EXPECT_EQ(colour_of_pixel(3001, 1234), colour::bad);
  press(ImGuiKey_J);
  EXPECT_EQ(view().focus, (Pixel{3001, 1234}));
  EXPECT_GE(view().camera.zoom, 12);
  open({});  // before the variant goes
}

TEST_F(Frames, EveryKindOfOutputHasADifferenceView) {
  const auto expect_all_found = [&](const Options& options, Pixel first) {
    const Variant idle{"idle", Backend::cpu, [](const Job&) { return [](Progress&) {}; }};
    open(options);
    apply(edit::ChooseVariant{&idle});
    press(ImGuiKey_J);
    EXPECT_EQ(scene().derived.difference()->count(), scene().live.verdict.value().wrong_outputs);
    EXPECT_EQ(view().focus, first) << options.filter;
    open({});
  };
  expect_all_found({.inputs = {terraces()}, .filter = "surface"}, {0, 0});
  expect_all_found({.inputs = {terraces()}, .filter = "sobel"}, {0, 11});
  expect_all_found({.inputs = {terraces()}, .filter = "similar"}, {0, 0});
  expect_all_found({.inputs = {folder.write("a.txt", "0 0 5"), folder.write("b.txt", "0 0")},
                    .filter = "minconv"},
                   {3, 0});
}

}  // namespace
}  // namespace ks::test
