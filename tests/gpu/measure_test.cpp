#include "gpu/measure/race.hpp"
#include "tests/support/fixtures.hpp"

namespace ks::test {
namespace {

TEST(Statistics, MedianAndQuartiles) {
  const Summary five = summarise({9, 1, 5, 3, 100});
  EXPECT_EQ((Values{five.lower_quartile, five.median, five.upper_quartile}), (Values{3, 5, 9}));
  const Summary four = summarise({4, 3, 2, 1});
  EXPECT_EQ((Values{four.lower_quartile, four.median, four.upper_quartile}),
            (Values{1.75, 2.5, 3.25}));
  EXPECT_EQ(summarise({}).count, 0);
}

TEST(Verdict, CountsWrongOutputsAndNamesTheFirst) {
  const SharedTask task = task_of("erode", input_of(SampleType::f32, 2, {0, 0, 0, 0}));
  const auto verdict = [&](const Values& expected, const Values& actual) {
    return compare(*task, *image_of(SampleType::f32, 2, expected),
                   *image_of(SampleType::f32, 2, actual));
  };
  EXPECT_EQ(verdict({0, nan, 1, inf}, {-0.0, -nan, 1, inf}).outcome, Outcome::matches);
  EXPECT_EQ(verdict({0, 1, 2, nan}, {0, nan, 2, 3}).reason,
            "2 of 4 outputs wrong, the first at (1, 0)");
}

TEST(Verdict, OnlyFloatSobelHasATolerance) {
  const auto accepts = [](SampleType type, const Values& image, const Assignments& settings,
                          double output) {
    const SharedTask task = task_of("sobel", input_of(type, 2, image), settings);
    return compare(*task, output_of(task), *image_of(type, 2, {output, output})).outcome ==
           Outcome::matches;
  };
  EXPECT_TRUE(accepts(SampleType::f32, {0, 100}, {}, 400.0005));
  EXPECT_FALSE(accepts(SampleType::f32, {0, 100}, {}, 400.002));
  EXPECT_FALSE(accepts(SampleType::f32, {0, 100}, {}, nan));
  EXPECT_FALSE(accepts(SampleType::f32, {0, 100}, {}, 0));
  EXPECT_TRUE(accepts(SampleType::f32, {0, 100}, {{"threshold", "400"}}, 0));
  EXPECT_TRUE(accepts(SampleType::f32, {0, 100}, {{"invert", "true"}}, -399.0005));
  EXPECT_TRUE(accepts(SampleType::f32, {0, inf}, {}, inf));
  EXPECT_FALSE(accepts(SampleType::f32, {0, inf}, {}, 5));
  EXPECT_FALSE(accepts(SampleType::u16, {60000, 60100}, {}, 401));
}

TEST(Race, WhatIsWrongRefusedOrBrokenCannotWin) {
  const SharedTask task = task_of("sobel", input_of(SampleType::u8, 2, {7, 7}));
  // The right output is all zeros, which a fresh buffer holds too.
  const Variant idle{"idle", Backend::cpu, [](const Job&) { return [](Progress&) {}; }};
  const Variant broken{"broken", Backend::cpu,
                       [](const Job&) -> Launch { throw std::runtime_error("broke"); }};
  const Variant& tuned = task->filter->variant("cpu-tuned");
  Progress progress;
  const Race race = run_race({}, compute_reference(task, progress),
                             {{&broken}, {&idle}, {&tuned, {1, 9999}}, {&tuned, {64, 1}}},
                             {.budget_seconds = 0.05}, progress);
  std::vector<Outcome> outcomes;
  outcomes.reserve(race.rows.size());
  for (const RaceRow& row : race.rows) outcomes.push_back(row.verdict.outcome);
  EXPECT_EQ(outcomes,
            (std::vector{Outcome::matches, Outcome::differs, Outcome::failed, Outcome::refused}));
  EXPECT_GT(race.rows[1].time.count, 0);
  EXPECT_EQ(race.rows[3].time.count, 0);
  EXPECT_GT(race.copy.count, 0);
}

TEST(Race, IsColdOnTheCardUnlessTheInputIsTiny) {
  KS_REQUIRE_CARD();
  const auto race_on = [](const char* name) {
    const SharedTask task = task_of("sobel", sample(name));
    Progress progress;
    const Request tuned = request_of(task, "tuned");
    return run_race(machine(), compute_reference(task, progress), {{tuned.variant, tuned.block}},
                    {.budget_seconds = 0.1}, progress);
  };
  const Race large = race_on("sample:noise:2048x1024");
  EXPECT_EQ(large.cache, Cache::cold);
  EXPECT_EQ(large.rows[0].verdict.outcome, Outcome::matches);
  EXPECT_GT(large.empty.median, 0);
  EXPECT_EQ(race_on("sample:noise:8x8").cache, Cache::warm);
}

TEST(Run, NeverSubstitutesAVariant) {
  const SharedTask task = task_of("erode", sample("sample:noise:8x8"), {{"width", "5"}});
  const Machine without_card{.why_no_card = "no driver"};
  EXPECT_THAT([&] { ks::Run(without_card, request_of(task, "tuned")); },
              throws<Refusal>("no driver"));
  EXPECT_THAT([&] { ks::Run(machine(), request_of(task, "ring3")); },
              throws<Refusal>("ring3 does only 3×3"));
}

}  // namespace
}  // namespace ks::test
