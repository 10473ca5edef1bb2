#pragma once

#include "app/sources/source.hpp"
#include "gpu/run/run.hpp"

namespace ks {

// Finds the surfaces of all of a source's slices, again and again. As many slices as fit the budget
// stay where the backend reads them, and the rest are read anew each time. For one thread only.
class StackSurfaces {
 public:
  struct Found {
    Image rows;                         // a line for each slice so far
    double microseconds = 0;            // without reading
    std::vector<std::string> problems;  // of the first few slices that were left as gaps
  };

  // Slices whose grey plane is not laid out as that of `like` become gaps.
  StackSurfaces(const Machine& machine, Backend backend, std::shared_ptr<const Source> source,
                const Input& like, std::size_t budget);

  // `on_part` is told what there is so far, where that takes a while.
  Found find(const Filter& filter, const Settings& settings, Progress& progress,
             const std::function<void(Found)>& on_part = {});
  [[nodiscard]] int slices_kept() const;

 private:
  struct Part {
    std::vector<int> slices;    // those that could be read
    SharedInput stack;          // of those; null if there is none
    SharedDeviceImage on_card;  // for cuda, and then the host keeps no copy
    std::vector<std::string> problems;
  };

  Part read_part(int first, Progress& progress);

  const Machine& machine_;
  Backend backend_;
  std::shared_ptr<const Source> source_;
  Layout grey_;
  int part_slices_;
  std::size_t most_parts_;
  std::vector<Part> kept_;  // the first ones
};

// A quarter of the GPU's free memory, or a gigabyte of the host's.
std::size_t stack_budget(const Machine& machine, Backend backend);

}  // namespace ks
