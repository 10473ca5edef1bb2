#pragma once

#include "app/session/worker.hpp"
#include "ui/model/edits.hpp"

namespace ks {

// Runs the window's races, block searches and sweeps, and keeps that part of the scene.
class Measurer {
 public:
  struct Listener {
    std::function<void(const Reference&)> on_reference;
    std::function<void(const Entry&)> on_best_block;
    std::function<void(std::string text, bool is_error)> notify;
  };

  Measurer(Scene& scene, Listener listener) : scene_(scene), listener_(std::move(listener)) {}

  void ask(const edit::Measure& what);
  // Starts what was asked for. Nothing else may be computing, until the scene is no longer
  // `measuring`. `known` is used if it is of the scene's task.
  void advance(const Reference& known);
  // What has been measured stays.
  void stop();
  void collect();

  // A race ends with what only the OpenGL thread can time.
  [[nodiscard]] bool wants_display_times() const { return wants_display_times_; }
  void finish_with(const DisplayTimes& times);

 private:
  struct Order;

  void race(const Order& order, Progress& progress, const Worker::Post& post);
  void search_blocks(const Order& order, Progress& progress, const Worker::Post& post);
  void sweep(const Order& order, Progress& progress, const Worker::Post& post);
  Reference reference_for(const Order& order, Progress& progress, const Worker::Post& post);
  void publish(const Order& order, Measured Scene::* slot, Races races, const Worker::Post& post);

  Scene& scene_;
  Listener listener_;
  std::optional<edit::Measure> asked_;
  bool wants_display_times_ = false;
  Worker worker_;
};

}  // namespace ks
