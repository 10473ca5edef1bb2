#include "app/session/computed.hpp"

#include <gmock/gmock.h>

#include <latch>

namespace ks::test {
namespace {

class Squares : public testing::Test {
 protected:
  using Numbers = Computed<int, int>;

  static void finish(Numbers& numbers, int key) {
    numbers.worker().wait(std::chrono::minutes(1));
    numbers.want(key);
  }
  void compute(Numbers& numbers, int key) {
    numbers.want(key);
    numbers.start([this](const Numbers::Job& job) {
      ++runs;
      if (job.key < 0) throw std::runtime_error("negative");
      return job.key * job.key;
    });
    finish(numbers, key);
  }
  // Returns once the work has begun. It ends after `may_end`, even if it was cancelled.
  void begin_slowly(Numbers& numbers, int key) {
    numbers.want(key);
    numbers.start([this](const Numbers::Job& job) {
      has_begun.count_down();
      may_end.wait();
      return job.key * job.key;
    });
    has_begun.wait();
  }

  int runs = 0;
  std::latch has_begun{1};
  std::latch may_end{1};
};

TEST_F(Squares, AKeyIsComputedOnceAndAgainAfterAnotherWasWanted) {
  Numbers numbers;
  compute(numbers, 3);
  compute(numbers, 3);
  EXPECT_EQ(numbers.value(), 9);
  EXPECT_EQ(runs, 1);
  numbers.want(4);
  EXPECT_EQ(numbers.value(), std::nullopt);
  compute(numbers, 3);
  EXPECT_EQ(numbers.value(), 9);
  numbers.want(std::nullopt);
  EXPECT_EQ(numbers.value(), std::nullopt);
}

TEST_F(Squares, ALateAnswerForAnOlderKeyIsDropped) {
  Numbers numbers;
  begin_slowly(numbers, 3);
  numbers.want(4);
  may_end.count_down();
  finish(numbers, 4);
  EXPECT_EQ(numbers.value(), std::nullopt);
}

TEST_F(Squares, AnOlderAnswerStandsInOnlyWhereItMay) {
  Numbers numbers([](const int& older, const int& wanted) { return older / 10 == wanted / 10; });
  begin_slowly(numbers, 3);
  numbers.want(4);
  const auto add_to_before = [](const Numbers::Job& job) { return job.key + job.before.value(); };
  numbers.start_when_idle(add_to_before);
  may_end.count_down();
  finish(numbers, 4);
  EXPECT_EQ(numbers.value(), 9);
  numbers.start_when_idle(add_to_before);
  finish(numbers, 4);
  EXPECT_EQ(numbers.value(), 13);
  numbers.want(14);
  EXPECT_EQ(numbers.value(), std::nullopt);
}

TEST_F(Squares, AFailureBelongsToItsKey) {
  std::vector<std::string> told;
  Numbers numbers(nullptr, [&](const std::string& message) { told.push_back(message); });
  compute(numbers, -1);
  compute(numbers, -1);
  EXPECT_EQ(numbers.failure(), "negative");
  EXPECT_THAT(told, testing::ElementsAre("negative"));
  compute(numbers, 2);
  EXPECT_EQ(numbers.failure(), "");
}

TEST_F(Squares, PausedWorkShowsItsPartAndItsProgressAndStartsAgain) {
  Numbers numbers;
  numbers.want(5);
  numbers.start([](const Numbers::Job& job) -> int {
    job.publish(1);
    while (true) {
      job.progress.report(0.25);
      std::this_thread::yield();
    }
  });
  while (numbers.progress() != 0.25) std::this_thread::yield();
  numbers.pause();
  finish(numbers, 5);
  EXPECT_EQ(numbers.value(), 1);
  compute(numbers, 5);
  EXPECT_EQ(numbers.value(), 25);
}

}  // namespace
}  // namespace ks::test
