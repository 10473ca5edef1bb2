#include "ui/model/record.hpp"

namespace ks {

NamedValues named_values(const Filter& filter, const Settings& settings) {
  NamedValues values;
  for (const Param& param : filter.params) values.emplace_back(param.key, settings.at(param.key));
  return values;
}

Settings settings_of(const Filter& filter, const NamedValues& values,
                     std::vector<std::string>& notes) {
  Settings settings(filter.params);
  for (const auto& [key, value] : values) {
    try {
      settings.set(key, parse_value(filter.param(key), value_text(value)));
    } catch (const UsageError& error) {
      notes.push_back(std::string("A stored value is left out, since ") + error.what() + '.');
    }
  }
  return settings;
}

}  // namespace ks
