#include "gpu/run/device_choice.hpp"

namespace ks {

Request DeviceChoice::request(SharedTask task, const Variant& variant, Block block) const {
  return {std::move(task), &variant, block,
          is_simulated(variant) ? std::optional(simulation) : std::nullopt};
}

std::string DeviceChoice::why_unavailable(const Variant& variant, const Machine& machine) const {
  if (variant.backend == Backend::cpu) return {};
  if (!simulates) return machine.card ? "" : machine.why_no_card;
  if (can_be_simulated(variant)) return {};
  return "NVIDIA's library runs only on a GPU" +
         (machine.card ? "" : ", and " + machine.why_no_card);
}

bool can_be_simulated(const Variant& variant) {
  return variant.backend == Backend::cuda && (variant.user != nullptr || variant.name != "npp");
}

}  // namespace ks
