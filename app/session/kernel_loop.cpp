#include "app/session/kernel_loop.hpp"

#include "app/kernels/sanitizer.hpp"

namespace ks {

KernelLoop::KernelLoop(Scene& scene, KernelShelf& shelf, Listener listener)
    : scene_(scene), shelf_(shelf), listener_(std::move(listener)) {
  scene_.kernels = shelf_.files();
}

void KernelLoop::collect() {
  compiler_.deliver();
  sanitizer_.deliver();
  if (const std::string saved = is_compiling() ? "" : shelf_.changed_path(); !saved.empty())
    add(saved);
  if (!compiler_.is_busy() && !waiting_.empty()) {
    compiling_ = waiting_.front();
    waiting_.pop_front();
    compiler_.submit(
        [this, path = compiling_, type = scene_.input->grey->type(),
         card = scene_.machine->card.get()](Progress&, const Worker::Post& post) {
          if (card != nullptr) shelf_.process().warm_up();
          post([this, attempt = try_kernel(path, type, architecture_of(card))] { take(attempt); });
        },
        [this](const std::string& message) { listener_.notify(message, true); });
  }
  scene_.is_compiling = compiler_.is_busy();
  scene_.is_sanitizing = sanitizer_.is_busy();
}

bool KernelLoop::has_failed(const Variant& version) const {
  const Races& races = scene_.race.races;
  const RaceRow* row = races.empty() ? nullptr : races.front().row(version.name);
  return (row != nullptr && row->verdict.outcome == Outcome::failed) ||
         (scene_.variant == &version && scene_.problem.starts_with(version.name + " failed"));
}

void KernelLoop::take(Attempt attempt) {
  if (attempt.path != compiling_) return;
  const KernelFile* file = shelf_.take(std::move(attempt));
  if (file != nullptr) {
    // An earlier version that faults would cost every race a new process.
    for (const Variant* version : std::vector(file->versions)) {
      if (has_failed(*version)) shelf_.drop(version);
    }
    sanitizer_.cancel();
    scene_.sanitizer_report.reset();
  }
  scene_.kernels = shelf_.files();
  if (file != nullptr) listener_.on_new_version(*file);
}

void KernelLoop::remove(const std::string& path) {
  if (compiling_ == path) compiling_.clear();
  shelf_.remove(path);
  scene_.kernels = shelf_.files();
}

void KernelLoop::choose(const Variant* tuned) {
  shelf_.choose(tuned);
  scene_.kernels = shelf_.files();
}

void KernelLoop::toggle_sanitizer() {
  if (sanitizer_.is_busy()) {
    sanitizer_.cancel();
    return;
  }
  if (scene_.variant->user == nullptr || !scene_.task) return;
  scene_.sanitizer_report.reset();
  sanitizer_.submit(
      [this, request = scene_.request(), setup = shelf_.process().setup()](
          Progress& progress, const Worker::Post& post) {
        post([this, report = sanitize(request, setup, progress)] {
          scene_.sanitizer_report = report;
        });
      },
      [this](const std::string& message) { scene_.sanitizer_report = {message + '.'}; });
}

}  // namespace ks
