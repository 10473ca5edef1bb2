// What a review adds to trace's rows: doubt, corrections, and the help of neighbouring slices.
#include "gpu/run/stack_reviewer.hpp"
#include "tests/support/scenes.hpp"

namespace ks::test {
namespace {

using testing::Each;

Review review_of(const SharedInput& scan, const SliceCorrections& corrections = {}) {
  Progress progress;
  const SharedTask task = task_of("trace", scan);
  return task->filter->review(*task, corrections, progress);
}

template <class T>
std::vector<T> part(const std::vector<T>& all, Stretch columns) {
  return {all.begin() + columns.first, all.begin() + columns.last + 1};
}

auto near_row(int row) {
  return testing::AllOf(testing::Ge(row - 2), testing::Le(row + 2));
}

SharedInput layered() {
  return scan_of({200, 130}, speckled(two_layers));
}

TEST(Review, APlainSurfaceIsSureAndNoiseIsNot) {
  const Review plain = review_of(scan_of({200, 100}, speckled(tissue_from(40))));
  EXPECT_THAT(plain.rows, Each(near_row(40)));
  EXPECT_EQ(plain.doubtful_columns(), 0);
  EXPECT_THAT(plain.confidence, Each(testing::Le(1)));
  EXPECT_THAT(plain.treatments, testing::IsEmpty());
  EXPECT_FALSE(plain.is_changed);
  EXPECT_GE(review_of(sample("sample:noise:200x100")).doubtful_columns(), 190);
}

TEST(Review, APinTakesThePathToItsLayer) {
  const Review pinned = review_of(layered(), {.pins = {{100, 72}}});
  EXPECT_EQ(pinned.rows[100], 72);
  EXPECT_EQ(pinned.confidence[100], 1);
  EXPECT_THAT(part(pinned.rows, {90, 110}), Each(near_row(72)));
  EXPECT_TRUE(pinned.is_changed);
}

TEST(Review, EveryPinIsMetHoweverFarApartTheyAre) {
  const std::vector<Pin> pins{{0, 129}, {1, 0}, {2, 129}, {199, 3}};
  const Review pinned = review_of(layered(), {.pins = pins});
  for (const Pin pin : pins) EXPECT_EQ(pinned.rows[pin.column], pin.row);
}

TEST(Review, MarkedColumnsAndASliceLeftOutAreSureGaps) {
  const Review marked = review_of(layered(), {.gaps = {{50, 69}}});
  EXPECT_THAT(part(marked.rows, {50, 69}), Each(-1));
  EXPECT_THAT(part(marked.rows, {70, 199}), Each(near_row(24)));
  EXPECT_THAT(part(marked.confidence, {50, 69}), Each(1));
  const Review left_out = review_of(layered(), {.is_left_out = true});
  EXPECT_THAT(left_out.rows, Each(-1));
  EXPECT_EQ(left_out.doubtful_columns(), 0);
}

TEST(Review, ARectangleLimitsTheSearch) {
  const Review limited = review_of(layered(), {.limit = Rectangle{{20, 119}, {58, 125}}});
  EXPECT_THAT(part(limited.rows, {0, 19}), Each(-1));
  EXPECT_THAT(part(limited.rows, {20, 119}), Each(near_row(72)));
  EXPECT_THAT(part(limited.rows, {120, 199}), Each(-1));
  EXPECT_THAT(review_of(layered(), {.limit = Rectangle{{7, 7}, {9, 9}}}).rows, Each(-1));
}

TEST(Review, TheNewerOfAPinAndAGapReplacesTheOther) {
  SliceCorrections own;
  own.add_pin({5, 1});
  own.add_pin({5, 2});
  EXPECT_EQ(own.pins, (std::vector<Pin>{{5, 2}}));
  own.add_gap({3, 6});
  own.add_gap({7, 9});
  EXPECT_EQ(own, (SliceCorrections{.gaps = {{3, 9}}}));
  own.add_pin({4, 8});
  EXPECT_EQ(own, (SliceCorrections{.pins = {{4, 8}}}));
}

// In the middle slice, a floater lies above a stretch of the surface, and shades it.
SharedReview middle_of_five(const Assignments& assignments) {
  StackReviewer reviewer(filter_named("trace"), 5, [&](int slice) {
    const auto scenery = [slice](int x, int y) {
      if (slice != 2 || x < 70 || x >= 130) return tissue_from(80)(x, y);
      return y >= 56 && y < 66 ? tissue : y >= 80 ? 85 : air;
    };
    return task_of("trace", scan_of({200, 150}, speckled(scenery)), assignments);
  });
  Progress progress;
  return reviewer.review(2, {}, progress);
}

TEST(Review, NeighboursHelpADoubtfulStretch) {
  const Assignments loose{{"follow", "glass"}, {"smoothness", "1"}};
  Assignments alone = loose;
  alone.emplace_back("neighbours", "false");
  const SharedReview unhelped = middle_of_five(alone);
  EXPECT_THAT(unhelped->rows[100], near_row(56));
  EXPECT_LT(unhelped->confidence[100], doubtful_below);
  const SharedReview helped = middle_of_five(loose);
  EXPECT_THAT(helped->rows, Each(near_row(80)));
  EXPECT_STREQ(helped->treatments.back().parameter, "neighbours");
}

}  // namespace
}  // namespace ks::test
