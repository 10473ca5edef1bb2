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
  Record record{
      .setup = {scene.filter->name, named_values(*scene.filter, scene.settings),
                scene.variant->name,
                scene.variant->has_block() ? std::optional(scene.block()) : std::nullopt},
      .look = look_of(scene, view),
      .input = {source.file_names(), !source.folders().empty(), scene.reading, scene.slice,
                scene.input->name, shape_text(*scene.input), hash_of(*scene.input)},
      .card = scene.machine->card ? scene.machine->card->name() : "",
      .cache = scene.plan.cache};
  record.input.reading.truth = Path(scene.reading.truth).filename();
  if (scene.result_is_current()) {
    record.live_microseconds = scene.live_microseconds();
    if (scene.verdict) record.verdict = name_of(scene.verdict->outcome);
  }
  for (const Measured* measured : {&scene.race, &scene.block_race, &scene.sweep}) {
    if (!measured->races.empty()) record.races.push_back(measured->races);
  }
  if (scene.recording && (record.races.empty() || view.figures == Figures::recorded))
    record.races = scene.recording->sets;
  std::ranges::for_each(record.races, drop_paths);
  return record;
}

}  // namespace ks
