#include "gpu/sim/memory.hpp"

#include <algorithm>

#include "gpu/core/image.hpp"
#include "gpu/core/text.hpp"

namespace ks::sim {

Region& Memory::allocate(std::size_t bytes) {
  if (bytes > largest_buffer) {
    throw Refusal("this needs a buffer of " + bytes_text(bytes) + ", and the simulator's end at " +
                  bytes_text(largest_buffer));
  }
  // For the bytes, their shadows, and a copy of both from which a launch can start again.
  require_host_memory(4 * bytes);
  auto place = std::ranges::find(buffers_, nullptr, &std::unique_ptr<Region>::get);
  if (place == buffers_.end()) place = buffers_.emplace(place);
  *place = std::make_unique<Region>(
      Region{.name = "a scratch buffer",
             .address = middle_of(first_buffer_zone + (place - buffers_.begin())),
             .size = static_cast<u32>(bytes),
             .contents = {std::vector(bytes, garbage), std::vector<u8>(bytes, 0xff)}});
  return **place;
}

void Memory::release(u64 address) {
  buffers_.at(zone_of(address) - first_buffer_zone).reset();
}

Region* Memory::buffer_near(u64 address) const {
  const u32 index = zone_of(address) - first_buffer_zone;
  return index < buffers_.size() ? buffers_[index].get() : nullptr;
}

std::vector<Region> variables_of(const Kernel& kernel) {
  std::vector<Region> regions;
  for (const Array& variable : kernel.variables) {
    Region region{.name = "the variable `" + variable.name + "`",
                  .address = middle_of(first_variable_zone + regions.size()),
                  .size = variable.bytes,
                  .contents = {variable.initial},
                  .is_read_only = variable.is_constant};
    region.contents.bytes.resize(variable.bytes);
    regions.push_back(std::move(region));
  }
  return regions;
}

}  // namespace ks::sim
