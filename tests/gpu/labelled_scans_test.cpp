// trace and its doubt, on the labelled scans that lie beside the checkout.
#include <filesystem>
#include <fstream>

#include "tests/support/fixtures.hpp"

namespace ks::test {
namespace {

// Columns that meet a condition, among some.
struct Share {
  int count = 0;
  int among = 0;

  void add(int amount) {
    count += amount;
    ++among;
  }
  [[nodiscard]] double value() const { return 1.0 * count / among; }
};

struct Score {
  Share error;  // in rows; a gap counts as the bottom row
  Share gaps;
  Share invented;  // surfaces where the label is -1
  Share doubted_when_wrong;
  Share doubted_when_right;
};

class LabelledScans : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(sets)) GTEST_SKIP() << "there are no labelled scans in " << sets;
  }

  static void add_scan(std::filesystem::path path, Score& score) {
    const SharedTask task = task_of("trace", sample(path.string()));
    Progress progress;
    const Review review = task->filter->review(*task, {}, progress);
    EXPECT_EQ(Values(review.rows.begin(), review.rows.end()),
              values_of(output_of(task, "cpu-tuned")))
        << path;
    std::ifstream labels(path.replace_extension(".surface.csv"));
    std::string line;
    std::getline(labels, line);
    for (std::size_t x = 0; std::getline(labels, line); ++x) {
      const auto label = static_cast<int>(std::lround(std::stod(line.substr(line.find(',') + 1))));
      const int row = review.rows.at(x);
      if (label < 0) {
        score.invented.add(row >= 0 ? 1 : 0);
        continue;
      }
      const int error = std::abs((row < 0 ? task->operand->height() - 1 : row) - label);
      const int doubted = review.confidence[x] < doubtful_below ? 1 : 0;
      score.error.add(error);
      score.gaps.add(row < 0 ? 1 : 0);
      if (error > 10) score.doubted_when_wrong.add(doubted);
      if (error <= 3) score.doubted_when_right.add(doubted);
    }
  }

  void add_set(const std::string& name, Score& score) const {
    for (const auto& entry : std::filesystem::directory_iterator(sets / name)) {
      if (entry.path().extension() == ".png") add_scan(entry.path(), score);
    }
  }

  std::filesystem::path sets = std::filesystem::path(KERNELSCOPE_SOURCE) / "../shared/data/oct";
};

TEST_F(LabelledScans, RealOnesAreTracedWell) {
  for (const auto& [set, most] :
       {std::pair{"retina", 0.52}, {"skin", 3.6}, {"macula", 1.2}, {"optic-disc", 3.0}}) {
    Score score;
    add_set(set, score);
    EXPECT_LE(score.error.value(), most) << set;
  }
}

TEST_F(LabelledScans, DoubtIsWhereThePathIsWrong) {
  Score score;
  for (const char* set : {"retina", "skin", "macula", "optic-disc"}) add_set(set, score);
  EXPECT_GE(score.doubted_when_wrong.value(), 0.7);
  EXPECT_LE(score.doubted_when_right.value(), 0.05);
}

TEST_F(LabelledScans, MadeOnesAreTracedWell) {
  for (const char* name : {"white-padding.png", "linear-intensity.npy", "dim-cornea.png",
                           "specular-streak.png", "sloping-background.png"}) {
    Score score;
    add_scan(sets / "made" / name, score);
    EXPECT_LE(score.error.value(), 1) << name;
    EXPECT_LT(score.gaps.value(), 0.02) << name;
  }
  for (const char* name : {"leaves-frame.png", "no-tissue.png"}) {
    Score score;
    add_scan(sets / "made" / name, score);
    EXPECT_LT(score.invented.value(), 0.05) << name;
  }
}

}  // namespace
}  // namespace ks::test
