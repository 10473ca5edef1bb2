#include "app/session/recorder.hpp"

#include <algorithm>
#include <utility>

#include "ui/look.hpp"

namespace ks {
namespace {

void drop_folders(Finding& finding) {
  const auto shorten = [&](SourceLine& line) {
    const std::string whole = std::exchange(line.file, Path(line.file).filename());
    if (const std::size_t at = finding.message.find(whole); at != std::string::npos)
      finding.message.replace(at, whole.size(), line.file);
  };
  if (finding.other_place) shorten(*finding.other_place);
  shorten(finding.place);
  std::ranges::for_each(finding.via, shorten);
}

// A finding, and the reason why a user's kernel did not compile, name its file in full.
void drop_paths(Races& races) {
  const auto has_path = [](const std::string& text) { return text.find('/') != std::string::npos; };
  for (Race& race : races) {
    std::erase_if(race.warnings, has_path);
    for (RaceRow& row : race.rows) {
      Verdict& verdict = row.verdict;
      std::ranges::for_each(verdict.findings, drop_folders);
      if (has_path(verdict.reason))
        verdict.reason = verdict.findings.empty() ? "" : finding_text(verdict.findings.front());
    }
  }
}

}  // namespace

Record record_of(const Scene& scene, const Source& source, const ViewState& view) {
  Record record{.setup = {scene.chosen.filter->name,
                          named_values(*scene.chosen.filter, scene.chosen.settings),
                          scene.chosen.variant->name,
                          scene.chosen.variant->has_block() ? std::optional(scene.chosen.block())
                                                            : std::nullopt,
                          scene.chosen.is_simulated()},
                .look = look_of(scene, view),
                .input = {source.file_names(), !source.folders().empty(), scene.input.reading,
                          scene.input.slice, scene.input.current->name,
                          shape_text(*scene.input.current), hash_of(*scene.input.current)},
                .card = scene.chosen.machine->card ? scene.chosen.machine->card->name() : "",
                .cache = scene.measurements.plan.cache};
  record.input.reading.truth = Path(scene.input.reading.truth).filename();
  if (scene.live.is_current) {
    record.live_microseconds = scene.live.microseconds();
    if (scene.live.verdict) record.verdict = name_of(scene.live.verdict->outcome);
  }
  for (const Measured* measured :
       {&scene.measurements.race, &scene.measurements.block_race, &scene.measurements.sweep}) {
    if (!measured->races.empty()) record.races.push_back(measured->races);
  }
  if (scene.replay.recording && (record.races.empty() || view.figures == Figures::recorded))
    record.races = scene.replay.recording->sets;
  std::ranges::for_each(record.races, drop_paths);
  return record;
}

}  // namespace ks
