#include "app/stored/explanation_json.hpp"

#include <cmath>

#include "app/formats/telling_names.hpp"
#include "app/stored/json.hpp"
#include "app/stored/kernel_paths.hpp"

namespace ks {
namespace {

constexpr int explanation_format = 1;

Json with_counts(Json json, const cost::Counts& counts) {
  for (const cost::CountKind& kind : cost::count_kinds)
    json[kind.key] = std::llround(counts.*kind.field);
  json["active_lanes"] = std::round(100 * counts.active_lanes()) / 100;
  return json;
}

Json limits_json(const cost::Limits& limits) {
  Json list = Json::array();
  for (std::size_t i = 0; const cost::ResourceKind& kind : cost::resource_kinds)
    list.push_back({{"resource", kind.name}, {"us", limits.microseconds.at(i++)}});
  return list;
}

Json explanation_json(const Explanation& explanation,
                      const std::map<std::string, std::string>& shorter) {
  std::vector<Finding> findings = explanation.findings;
  for (Finding& finding : findings) finding = without_folders(finding, shorter);
  const cost::Profile& profile = explanation.profile;
  const auto if_counted = [&](const Json& value) {
    return explanation.is_stopped ? Json() : value;
  };
  Json json{{"format", explanation_format},
            {"variant", explanation.request.variant->name},
            {"block", size_text(explanation.request.block)},
            {"sampled", profile.sampled},
            {"estimate_us", if_counted(profile.limits.estimate_us)},
            {"card", if_counted(profile.card.name)},
            {"limiter", if_counted(kind_of(profile.limits.limiter()).name)},
            {"findings", findings_json(findings)},
            {"totals", with_counts(Json::object(), profile.totals)},
            {"lines", Json::array()},
            {"limits", explanation.is_stopped ? Json::array() : limits_json(profile.limits)},
            {"kernels", Json::array()}};
  for (const auto& [place, counts] : profile.lines)
    json["lines"].push_back(with_counts(
        {{"file", with_replacements(place.file, shorter)}, {"line", place.line}}, counts));
  for (const cost::KernelProfile& kernel : profile.kernels) {
    json["kernels"].push_back({{"name", kernel.name()},
                               {"launches", kernel.launches},
                               {"grid", kernel.grid},
                               {"block", kernel.block},
                               {"estimate_us", kernel.limits.estimate_us},
                               {"totals", with_counts(Json::object(), kernel.counts)},
                               {"limits", limits_json(kernel.limits)}});
  }
  return json;
}

}  // namespace

std::string explanations_json(const std::vector<const Explanation*>& explanations) {
  const std::map<std::string, std::string> shorter = shorter_paths_in(explanations);
  Json all = Json::array();
  for (const Explanation* it : explanations) all.push_back(explanation_json(*it, shorter));
  return json_text(all.size() == 1 ? all.front() : all);
}

}  // namespace ks
