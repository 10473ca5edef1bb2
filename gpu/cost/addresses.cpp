#include "gpu/cost/addresses.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ks::cost {

AddressWork address_work_of(const sim::Kernel& kernel, std::span<const u32> accesses) {
  std::map<sim::Slot, std::vector<u32>> writers;
  for (u32 index = 0; index < kernel.ops.size(); ++index) {
    for (const sim::Slot slot : kernel.ops[index].outs()) writers[slot].push_back(index);
  }
  std::set<sim::Slot> varying;
  for (const auto& [kind, value, slot] : kernel.presets) {
    if (kind == sim::Preset::Kind::thread || kind == sim::Preset::Kind::lane) varying.insert(slot);
  }

  AddressWork work;
  std::vector<bool> is_seen(kernel.ops.size());
  const auto take = [&](u32 writer) {
    const bool computes = kernel.ops[writer].action == sim::Action::compute;
    work.varies |= !computes;
    if (computes && !is_seen[writer]) work.ops.push_back(writer);
    is_seen[writer] = true;
  };
  // Only a lasting slot can have been written elsewhere than just before.
  const auto follow = [&](u32 reader, std::span<const sim::Slot> slots) {
    for (const sim::Slot slot : slots) {
      work.varies |= varying.contains(slot);
      const std::vector<u32>& all = writers[slot];
      if (slot < kernel.lasting_slots) {
        std::ranges::for_each(all, take);
      } else if (const auto later = std::ranges::lower_bound(all, reader); later != all.begin()) {
        take(later[-1]);
      }
    }
  };
  for (const u32 access : accesses) follow(access, kernel.ops[access].ins().first(2));
  for (std::size_t done = 0; done < work.ops.size();) {
    const u32 op = work.ops[done++];
    follow(op, kernel.ops[op].ins());
  }
  return work;
}

}  // namespace ks::cost
