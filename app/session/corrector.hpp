#pragma once

#include "app/session/inputs.hpp"
#include "app/stored/corrections_file.hpp"

namespace ks {

// Keeps the corrections of the open source, their history and their file.
class Corrector {
 public:
  // `named` is the file for the first source, "auto" for its usual one, or empty to read none.
  Corrector(Correcting& state, const Opened& opened, Path named, Messenger& messenger,
            AskFor ask_for)
      : state_(state),
        opened_(opened),
        named_(std::move(named)),
        messenger_(messenger),
        ask_for_(std::move(ask_for)) {}

  // Reads the corrections of a source that has just been opened.
  void follow();

  void apply(const edit::Correct& correct);
  void apply(edit::UndoCorrection) { step(undone_, done_); }
  void apply(edit::RedoCorrection) { step(done_, undone_); }

 private:
  // The corrections on the other side of a change, and the slice on which it was made.
  struct Step {
    SharedCorrections corrections;
    int slice;
  };

  Path file_for(const Source& source);
  void step(std::vector<Step>& to, std::vector<Step>& from);
  void take(SharedCorrections corrections);

  Correcting& state_;
  const Opened& opened_;
  Path named_;
  std::optional<Path> named_stands_for_;
  Messenger& messenger_;
  AskFor ask_for_;
  std::weak_ptr<const Source> source_;
  CorrectedStack stack_;
  bool is_file_usable_ = true;
  std::vector<Step> done_;
  std::vector<Step> undone_;
};

}  // namespace ks
