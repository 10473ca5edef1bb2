#include "app/session/keeper.hpp"

#include <utility>

#include "app/stored/race_files.hpp"

namespace ks {

Keeper::Keeper(Workbench& workbench, bool is_set_up, const Path& config, Path state)
    : workbench_(workbench),
      state_(std::move(state)),
      settings_file_(config / "settings.json"),
      recent_file_(state_ / "recent.json") {
  Session& session = workbench.session();
  for (const std::string& message :
       {recent_file_.read([&](std::string_view text) { session.recall(parse_recent(text)); }),
        settings_file_.read(
            [&](std::string_view text) { preferences_ = parse_preferences(text); })}) {
    if (!message.empty()) session.notify(message, true);
  }
  session.recall(preferences_.filters, is_set_up);
  ViewState& view = workbench.interface().view();
  view.panes = preferences_.panes;
  kept_record_ = view.keeps_record &= preferences_.keeps_record;
}

void Keeper::keep_up() {
  writer_.deliver();
  if (!writer_.is_busy() && Clock::now() - last_written_ > std::chrono::seconds(2)) write();
}

void Keeper::close() {
  keep_stopped_race();
  write();
  writer_.wait(std::chrono::minutes(1));
  writer_.deliver();
}

void Keeper::write() {
  last_written_ = Clock::now();
  Session& session = workbench_.session();
  const ViewState& view = workbench_.interface().view();
  preferences_.panes = view.panes;
  // The menu changes it for good, and --no-record for this run.
  if (std::exchange(kept_record_, view.keeps_record) != view.keeps_record)
    preferences_.keeps_record = view.keeps_record;
  // Those of a filter that only a later version has stay as they are.
  for (auto& [name, values] : session.changed_values())
    preferences_.filters[name] = std::move(values);
  writer_.submit(
      [this, settings = preferences_json(preferences_),
       recent = recent_json(session.scene().recent)](Progress&, const Worker::Post&) {
        settings_file_.write(settings);
        recent_file_.write(recent);
      },
      [&session](const std::string& message) {
        session.notify("The settings are not kept: " + message, true);
      });
}

void Keeper::keep_stopped_race() {
  Session& session = workbench_.session();
  const Scene& scene = session.scene();
  if (!scene.measuring) return;
  const Races& races = scene.measured(*scene.measuring).races;
  if (races.empty()) {
    session.notify("The race was stopped before it had measured anything.", false);
    return;
  }
  try {
    std::filesystem::create_directories(state_);
    const Path path = write_new_file(state_ / "stopped-race", ".json",
                                     [&](std::FILE* file) { write_all(file, races_json(races)); });
    session.notify("The race was stopped. What it had measured is in " + path.string() +
                       ", and among the recent files.",
                   false);
    std::vector<RecentInput> recent = scene.recent;
    recent.push_back({{path}});
    session.recall(recent);
  } catch (const std::runtime_error& error) {
    session.notify(std::string("The race was stopped, and is not kept: ") + error.what(), true);
  }
}

}  // namespace ks
