#pragma once

#include <mutex>

#include "gpu/core/image.hpp"
#include "gpu/sim/launch.hpp"

namespace ks::cost {

enum class Map : u8 { instructions, idle_lanes, sectors, shared_passes };

struct MapKind {
  const char* name;
  const char* meaning;
};

// In the order of Map.
constexpr std::array map_kinds{
    MapKind{"instructions", "instructions that threads execute, per output"},
    MapKind{"idle-lanes", "idle lanes of the warp, in the mean over its instructions"},
    MapKind{"sectors", "32-byte sectors of global memory, per output"},
    MapKind{"shared-passes", "passes through shared memory, per output"}};

std::optional<Map> map_named(std::string_view name);
std::vector<std::string> map_names();

// Costs, credited to the outputs that each thread wrote. Each has the output's width and height.
struct Maps {
  static constexpr i32 nobody = -1;

  std::vector<SharedImage> costs;  // f32, by Map; NaN where no block that was counted wrote
  SharedImage writers;             // i32: 32 × the block, plus the warp

  [[nodiscard]] const SharedImage& of(Map map) const {
    return costs.at(static_cast<std::size_t>(map));
  }
};

// What the threads of one block did.
struct BlockWork {
  struct Write {
    u32 thread;
    u32 offset;
    u32 bytes;
  };
  struct Warp {
    std::array<float, sim::lane_count> own{};  // each lane's instructions, besides `together`
    float together = 0;                        // in which all lanes took part
    float instructions = 0;
    float sectors = 0;
    float passes = 0;
  };

  std::vector<Warp> warps;
  std::vector<Write> writes;  // to the output
};

// Collects the maps of a run. An output that several launches write shows the last of them.
class MapMaker {
 public:
  void begin_launch() { ++launch_; }
  // Safe from any thread. The work of threads that wrote nothing is spread over the block's
  // outputs.
  void credit(const Layout& output, u64 block, const BlockWork& work);
  // Nothing if no thread wrote an output.
  [[nodiscard]] std::optional<Maps> take();

 private:
  void start(const Layout& output);

  std::mutex mutex_;
  u16 launch_ = 0;
  std::vector<Image> costs_;
  std::optional<Image> writers_;
  std::vector<u16> launches_;  // that last wrote each output
};

}  // namespace ks::cost
