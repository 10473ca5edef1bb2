#include "app/session/worker.hpp"

#include <utility>

namespace ks {

using std::chrono::milliseconds;

Worker::Worker() : thread_([this](const std::stop_token& stop) { serve(stop); }) {}

Worker::~Worker() {
  cancel();
}

void Worker::submit(Work work, OnFailure on_failure) {
  const std::scoped_lock lock(mutex_);
  if (running_ != nullptr) running_->cancel_at(started_ + milliseconds(100));
  if (running_ == nullptr && !waiting_) waited_for_since_ = Clock::now();
  waiting_ = {std::move(work), std::move(on_failure)};
  changed_.notify_all();
}

void Worker::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_.reset();
  if (running_ != nullptr) running_->cancel();
}

void Worker::deliver() {
  std::unique_lock lock(mutex_);
  const std::vector<Reply> replies = std::exchange(replies_, {});
  lock.unlock();
  for (const Reply& reply : replies) reply();
}

bool Worker::is_busy() const {
  const std::scoped_lock lock(mutex_);
  return running_ != nullptr || waiting_ || !replies_.empty();
}

std::optional<double> Worker::progress() const {
  const std::scoped_lock lock(mutex_);
  if ((running_ == nullptr && !waiting_) || Clock::now() - waited_for_since_ < milliseconds(150))
    return std::nullopt;
  return waiting_ ? 0 : running_->fraction();
}

void Worker::wait(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return running_ == nullptr && !waiting_; });
}

void Worker::serve(const std::stop_token& stop) {
  const Post post = [this](Reply reply) {
    const std::scoped_lock lock(mutex_);
    replies_.push_back(std::move(reply));
  };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return waiting_.has_value(); })) {
    Mail mail = std::exchange(waiting_, std::nullopt).value_or(Mail{});
    Progress progress;
    running_ = &progress;
    started_ = Clock::now();
    lock.unlock();
    bool got_through = true;
    try {
      mail.work(progress, post);
    } catch (const Cancelled&) {
      got_through = false;
    } catch (const std::exception& error) {
      post([report = mail.on_failure, message = std::string(error.what())] { report(message); });
    }
    mail = {};
    lock.lock();
    if (got_through) waited_for_since_ = Clock::now();
    running_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace ks
