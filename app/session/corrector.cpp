#include "app/session/corrector.hpp"

#include <utility>

namespace ks {

Path Corrector::file_for(const Source& source) {
  const Path usual = usual_corrections_file(source);
  if (!named_stands_for_) named_stands_for_ = usual;
  const bool is_named = named_ != "auto" && named_stands_for_ == usual;
  return is_named ? std::filesystem::absolute(named_) : usual;
}

void Corrector::follow() {
  if (std::exchange(source_, opened_.source()).lock() == opened_.source()) return;
  const Layout& grey = opened_.input->grey->layout();
  state_.slice = grey;
  if (named_.empty()) return;
  const CorrectedStack stack(*opened_.source(), grey);
  const Path file = file_for(*opened_.source());
  // Another spacing, say, changes nothing here.
  if (std::exchange(stack_, stack) == stack && file == state_.file && is_file_usable_) return;
  state_ = {.slice = grey, .file = file};
  done_.clear();
  undone_.clear();
  is_file_usable_ = true;
  try {
    if (std::error_code unreadable; std::filesystem::exists(file, unreadable))
      state_.corrections = std::make_shared<const Corrections>(load_corrections(file, stack));
  } catch (const std::runtime_error& error) {
    is_file_usable_ = false;
    state_.problem = error.what();
    messenger_.warn("The corrections are not used: " + state_.problem);
  }
}

void Corrector::apply(const edit::Correct& correct) {
  if (correct.corrections == *state_.corrections) return;
  if (!is_file_usable_) {
    messenger_.warn("No correction is made while that would overwrite " + state_.file +
                    ". Move that file away and open the input again.");
    return;
  }
  if (opened_.input->grey->layout() != state_.slice) {
    messenger_.warn("This slice cannot be corrected: it is unlike the others.");
    return;
  }
  require_inside(correct.corrections, stack_);
  done_.push_back({state_.corrections, opened_.slice});
  undone_.clear();
  take(std::make_shared<const Corrections>(correct.corrections));
}

void Corrector::step(std::vector<Step>& to, std::vector<Step>& from) {
  if (from.empty()) return;
  const Step last = from.back();
  from.pop_back();
  to.push_back({state_.corrections, last.slice});
  take(last.corrections);
  ask_for_(edit::GoToSlice{last.slice});
}

// The small file is written before the change is shown, so no crash can lose what the user has
// seen.
void Corrector::take(SharedCorrections corrections) {
  state_.corrections = std::move(corrections);
  state_.can_undo = !done_.empty();
  state_.can_redo = !undone_.empty();
  const Path path = state_.file;
  try {
    const bool is_new = !std::filesystem::exists(path);
    std::filesystem::create_directories(path.parent_path());
    replace_file(path, [&](std::FILE* file) {
      write_all(file, corrections_json(*state_.corrections, stack_));
    });
    state_.problem.clear();
    if (is_new) messenger_.say("Corrections are saved as you make them, in " + state_.file);
  } catch (const std::runtime_error& error) {
    state_.problem = error.what();
    messenger_.warn("The corrections are not saved: " + state_.problem);
  }
}

}  // namespace ks
