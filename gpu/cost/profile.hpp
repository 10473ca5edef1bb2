#pragma once

#include <map>

#include "gpu/cost/limits.hpp"

// A run's counts by source line, as plain data that points at nothing.
namespace ks::cost {

// As Nsight Compute defines them.
struct Counts {
  double instructions = 0;  // of warps
  double lane_instructions = 0;
  double load_requests = 0;
  double load_sectors = 0;
  double store_requests = 0;
  double store_sectors = 0;
  double shared_requests = 0;
  double shared_passes = 0;
  double local_requests = 0;
  double atomic_requests = 0;
  double texture_requests = 0;
  double fp64_instructions = 0;
  double barriers = 0;
  double far_sectors = 0;  // from or to the L2 cache
  double cycles = 0;       // of the resource that each instruction keeps busiest

  [[nodiscard]] double active_lanes() const {
    return instructions > 0 ? lane_instructions / instructions : 0;
  }
  Counts& operator+=(const Counts& more);
};

struct CountKind {
  const char* key;
  const char* words;
  double Counts::* field;
};

// Those that are reported as they are.
constexpr std::array count_kinds{
    CountKind{"instructions", "instructions", &Counts::instructions},
    CountKind{"load_requests", "load requests", &Counts::load_requests},
    CountKind{"load_sectors", "load sectors", &Counts::load_sectors},
    CountKind{"store_requests", "store requests", &Counts::store_requests},
    CountKind{"store_sectors", "store sectors", &Counts::store_sectors},
    CountKind{"shared_requests", "shared requests", &Counts::shared_requests},
    CountKind{"shared_passes", "shared passes", &Counts::shared_passes},
    CountKind{"local_requests", "local requests", &Counts::local_requests},
    CountKind{"atomic_requests", "atomic requests", &Counts::atomic_requests},
    CountKind{"texture_requests", "texture requests", &Counts::texture_requests},
    CountKind{"fp64_instructions", "fp64 instructions", &Counts::fp64_instructions},
    CountKind{"barriers", "barriers", &Counts::barriers}};

// A line of PTX or SASS, and the source lines that it comes from.
struct ListedLine {
  std::string text;
  sim::Trail trail;
};
using Listing = std::vector<ListedLine>;

// The launches of one kernel.
struct KernelProfile {
  std::string entry;
  sim::SourceLine place;  // of __global__
  int launches = 0;
  sim::Index3 grid{};  // of the first
  sim::Index3 block{};
  Counts counts;
  Limits limits;
  std::optional<sim::MachineCode> machine_code;
  Listing ptx;
  std::shared_ptr<const std::string> module;  // all the PTX that it was compiled with
  std::map<std::string, std::string> files;   // as Kernel::files

  [[nodiscard]] std::string name() const;
};

struct Profile {
  CardFigures card;
  double sampled = 1;  // the share of the instructions that were executed
  double blocks = 0;
  double threads = 0;
  Counts totals;
  Limits limits;
  std::vector<KernelProfile> kernels;
  std::map<sim::SourceLine, Counts> lines;
  std::map<sim::SourceLine, Counts> lines_with_calls;  // and with all that is inlined there
};

Profile profile_of(const Tally& tally, const CardFigures& card);

}  // namespace ks::cost
