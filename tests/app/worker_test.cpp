#include "app/session/worker.hpp"

#include <latch>

#include "tests/support/fixtures.hpp"

namespace ks::test {
namespace {

TEST(Worker, TheNewestJobWinsAndRepliesComeOnTheOwnersThread) {
  std::vector<std::string> log;
  const auto note = [&](const std::string& entry) { log.push_back(entry); };
  std::latch first_has_started(1);
  std::latch all_are_submitted(1);
  Worker worker;
  worker.submit(
      [&](Progress& progress, const Worker::Post&) {
        first_has_started.count_down();
        all_are_submitted.wait();
        while (true) progress.check();
      },
      note);
  first_has_started.wait();
  worker.submit([&](Progress&, const Worker::Post& post) { post([&] { note("second"); }); }, note);
  worker.submit(
      [&](Progress&, const Worker::Post& post) {
        post([&] { note("third"); });
        throw std::runtime_error("then it failed");
      },
      note);
  all_are_submitted.count_down();
  worker.wait(std::chrono::minutes(1));
  EXPECT_THAT(log, testing::IsEmpty());
  EXPECT_TRUE(worker.is_busy());
  worker.deliver();
  EXPECT_THAT(log, testing::ElementsAre("third", "then it failed"));
  EXPECT_FALSE(worker.is_busy());
}

}  // namespace
}  // namespace ks::test
