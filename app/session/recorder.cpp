#include "app/session/recorder.hpp"

#include "ui/look.hpp"

namespace ks {
namespace {

// The reason why a user's kernel did not compile names its file in full.
void drop_paths(Races& races) {
  for (Race& race : races) {
    for (RaceRow& row : race.rows) {
      if (row.verdict.reason.find('/') != std::string::npos) row.verdict.reason.clear();
    }
  }
}

}  // namespace

Record record_of(const Scene& scene, const Source& source, const ViewState& view) {
  Record record{.setup = {scene.chosen.filter->name,
                          named_values(*scene.chosen.filter, scene.chosen.settings),
                          scene.chosen.variant->name,
                          scene.chosen.variant->has_block() ? std::optional(scene.chosen.block())
                                                            : std::nullopt},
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
