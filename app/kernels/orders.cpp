#include "app/kernels/orders.hpp"

#include <format>

#include "gpu/filters/filters.hpp"

namespace ks {
namespace {

// Adds the kernel to the order, and returns its key there. No version is ever freed, so its address
// will do.
std::string add_kernel(const UserKernel& kernel, Json& order) {
  const std::string key = std::format("{}", static_cast<const void*>(&kernel));
  Json& entry = order["kernels"][key];
  if (!entry.is_null()) return key;
  entry["name"] = kernel.name();
  for (const SourceFile& file : kernel.source())
    entry["files"].push_back(Json::array({file.path, file.text}));
  return key;
}

}  // namespace

Json write_order(const Task& task, const std::vector<Entry>& entries, bool with_input,
                 Channel& channel) {
  Json order{{"filter", task.filter->name},
             {"kernels", Json::object()},
             {"settings", Json::object()},
             {"entries", Json::array()}};
  if (const Variant* reference = task.filter->own_reference) {
    const std::string key = add_kernel(*reference->user, order);
    order["defined by"] = key;
  }
  for (const Param& param : task.filter->params) {
    const Value& value = task.settings.at(param.key);
    order["settings"][param.key] = Json::array({value.number, value.word});
  }
  for (const auto& [variant, block] : entries) {
    Json entry{{"name", variant->name}, {"block", {block.width, block.height}}};
    if (variant->user != nullptr) entry["kernel"] = add_kernel(*variant->user, order);
    order["entries"].push_back(entry);
  }
  channel.rewind();
  if (with_input) {
    const Input& input = *task.input;
    order["input"] = {{"name", input.name}, {"first", channel.put(*input.stored)}};
    if (input.is_series()) order["input"]["second"] = channel.put(*input.second);
  }
  return order;
}

OrderReader::Order OrderReader::read(const Json& order, const Channel& channel) {
  if (order.contains("input")) {
    const Json& input = order["input"];
    const SharedImage first = channel.take(input.at("first"));
    input_ = input.contains("second")
                 ? series_input(input.at("name"), first, channel.take(input["second"]))
                 : image_input(input.at("name"), first);
  }
  for (const auto& [key, kernel] : order.at("kernels").items()) {
    KernelSource source;
    for (const Json& file : kernel.at("files")) source.push_back({file.at(0), file.at(1)});
    kernels_.try_emplace(key, kernel.at("name").get<std::string>(), std::move(source), nullptr);
  }
  const Filter& filter = order.contains("defined by")
                             ? *kernels_.at(order["defined by"]).new_filter()
                             : filter_named(order.at("filter").get<std::string>());
  Settings settings(filter.params);
  for (const auto& [key, value] : order.at("settings").items())
    settings.set(key, {value.at(0), value.at(1)});

  Order found{plan_task(filter, input_, settings)};
  for (const Json& entry : order.at("entries")) {
    const std::vector<Variant>& among =
        entry.contains("kernel") ? kernels_.at(entry["kernel"]).variants() : filter.variants;
    found.entries.push_back(
        {&find_named(among, &Variant::name, entry.at("name").get<std::string>(), "variant"),
         {entry.at("block").at(0), entry.at("block").at(1)}});
  }
  return found;
}

}  // namespace ks
