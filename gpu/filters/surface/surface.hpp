#pragma once

#include "gpu/core/brightness.hpp"
#include "gpu/core/stack_job.hpp"

// surface: for column x, the smallest row y >= skip such that rows y … y + depth - 1 lie in the
// image and are bright in columns x - 1, x and x + 1 (those that exist); -1 if there is none.
namespace ks::surface {

constexpr i32 gap = -1;
constexpr int deepest = 32;

struct Params {
  double threshold;
  int skip;
  int depth;

  explicit Params(const Settings& settings)
      : threshold(settings.number("threshold")),
        skip(settings.integer("skip")),
        depth(settings.integer("depth")) {}
};

// A job as kernels and vector loops take it.
template <class T>
struct Search {
  Plane<const T> image;
  i32* rows;
  Wide<T> cut;
  int first_row;  // a surface can start in first_row … end_row - 1
  int end_row;
  int depth;

  explicit Search(const Job& job)
      : image(job.input.as<const T>()), rows(job.output.as<i32>().data) {
    const Params params(job.settings);
    cut = brightness_cut<T>(params.threshold);
    depth = params.depth;
    first_row = std::min(params.skip, image.height);
    end_row = std::max(first_row, image.height - depth + 1);
  }
};

Prepare prepare_reference, prepare_cpu;
PrepareStack prepare_stack;

}  // namespace ks::surface
