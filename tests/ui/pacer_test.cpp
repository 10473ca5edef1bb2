#include "app/session/pacer.hpp"

#include <gmock/gmock.h>

namespace ks::test {
namespace {

class Pace : public testing::Test {
 protected:
  // With a turn of the loop every 20 ms.
  int frames_in(int seconds, Activity activity) {
    int frames = 0;
    for (int turn = 0; turn < 50 * seconds; ++turn)
      frames += pacer.wants_frame(now += std::chrono::milliseconds(20), activity) ? 1 : 0;
    return frames;
  }

  Clock::time_point now = Clock::time_point{} + std::chrono::hours(1);
  Pacer pacer{now};
};

TEST_F(Pace, FramesAreAsFewAsThereIsToSee) {
  EXPECT_EQ(frames_in(2, Activity::moving), 100);
  EXPECT_EQ(pacer.frames_per_second(), 50);
  EXPECT_EQ(frames_in(1, Activity::still), 50);
  frames_in(1, Activity::still);
  EXPECT_EQ(pacer.frames_per_second(), std::nullopt);
  EXPECT_EQ(frames_in(10, Activity::still), 0);
  EXPECT_EQ(frames_in(10, Activity::live), 10);
  EXPECT_TRUE(pacer.is_at_rest());
  EXPECT_EQ(frames_in(10, Activity::working), 100);
  EXPECT_FALSE(pacer.is_at_rest());
}

TEST_F(Pace, TheEndOfWorkIsDrawnHoweverLateTheNextTurnIs) {
  frames_in(2, Activity::still);
  EXPECT_TRUE(pacer.wants_frame(now += std::chrono::seconds(5), Activity::working));
  EXPECT_TRUE(pacer.wants_frame(now += std::chrono::seconds(5), Activity::still));
  EXPECT_FALSE(pacer.wants_frame(now += std::chrono::seconds(5), Activity::still));
}

}  // namespace
}  // namespace ks::test
