#pragma once

#include <map>

#include "ui/model/edits.hpp"
#include "ui/model/scene.hpp"

namespace ks {

// Keeps the choice of filter, settings, variant and view, and plans the task that follows from it.
class Chooser {
 public:
  // Without a GPU each filter starts on the CPU, unless the user `prefers_simulator`.
  Chooser(Chosen& chosen, const Scene& scene, bool prefers_simulator)
      : chosen_(chosen), scene_(scene), prefers_simulator_(prefers_simulator) {}

  // Plans anew if the input, the filter or the settings have changed, and lets go of a filter or a
  // variant that is no longer among the users'. `inputs` are the names that were opened.
  void follow(const std::vector<std::string>& inputs);
  [[nodiscard]] bool has_seen(const SharedInput& input) const { return planned_.input == input; }

  void apply(const edit::ChooseFilter& choice);
  void apply(const edit::SetValue& change) { chosen_.settings.set(change.key, change.value); }
  void apply(edit::ResetFilter);
  void apply(edit::ResetEverything);
  void apply(const edit::ChooseVariant& choice) { chosen_.variant = choice.variant; }
  void apply(const edit::ChooseBlock& choice) { chosen_.blocks[chosen_.variant] = choice.block; }
  void apply(edit::ChooseDevice choice);
  void apply(const edit::ChooseView& choice) { chosen_.view = choice.name; }
  void apply(const edit::ChooseAgainst& choice) { chosen_.against = choice.variant; }
  void apply(edit::ToggleCompanion) { chosen_.shows_companion = !chosen_.shows_companion; }
  void apply(edit::TogglePause) { chosen_.is_paused = !chosen_.is_paused; }

  // Chooses by a record's names, and adds a sentence to `notes` for each that it cannot follow.
  // Returns false, with nothing changed, if the filter is not here.
  bool set_up(const Record& record, std::vector<std::string>& notes);

  // The settings that the filter has, or had when it was last chosen.
  [[nodiscard]] Settings settings_for(const Filter& filter) const;
  // The values of each of our filters that are not its defaults.
  [[nodiscard]] std::map<std::string, NamedValues> changed_values() const;
  // Takes the values that an earlier run of the program left, for the chosen filter too unless it
  // `is_set_up`. Returns a sentence for each value that is left out.
  std::vector<std::string> recall(const std::map<std::string, NamedValues>& values, bool is_set_up);

 private:
  void follow_kernels();
  void follow_conversion();
  void choose_recorded_variant(const Setup& setup, std::vector<std::string>& notes);
  [[nodiscard]] const Variant& usual_variant(Backend wanted) const;

  Chosen& chosen_;
  const Scene& scene_;
  bool prefers_simulator_;
  std::map<const Filter*, Settings> settings_of_others_;
  Experiment planned_;
};

}  // namespace ks
