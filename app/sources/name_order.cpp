#include "app/sources/name_order.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace ks {
namespace {

struct NumberInName {
  std::ptrdiff_t dashes = 0;  // straight before it
  std::string digits;         // and the points among them
};

struct SplitName {
  std::string letters;
  std::vector<NumberInName> numbers;
};

SplitName split_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  SplitName split;
  for (std::size_t first = 0; (first = name.find_first_of(digits)) != std::string_view::npos;) {
    const std::size_t signs = name.substr(0, first).find_last_not_of("+-") + 1;
    const std::size_t end =
        name.find_last_of(digits, name.find_first_not_of("0123456789.,", first)) + 1;
    split.letters += lower_case(name.substr(0, signs));
    NumberInName& number =
        split.numbers.emplace_back(std::ranges::count(name.substr(signs, first - signs), '-'),
                                   std::string(name.substr(first, end - first)));
    std::ranges::replace(number.digits, ',', '.');
    name.remove_prefix(end);
  }
  split.letters += lower_case(name);
  return split;
}

// The values of the same number in several names. Empty unless some have a sign or a fraction, and
// for such as 1.2.3, or 1.9 beside 1.10, whose points separate counts.
std::vector<double> positions_in(const std::vector<NumberInName>& numbers) {
  const auto fewest = std::ranges::min(numbers, {}, &NumberInName::dashes).dashes;
  std::vector<double> values;
  std::set<std::string> fractions;
  for (const auto& [dashes, digits] : numbers) {
    const std::optional<double> value = parse_number(digits);
    if (!value) return {};
    values.push_back(dashes > fewest ? -*value : *value);
    if (const std::size_t point = digits.find('.'); point != std::string::npos)
      fractions.insert(digits.substr(point + 1));
  }
  for (const std::string_view round : {"10", "100", "1000"}) {
    const auto is_lower_count = [&](const std::string& it) {
      return it.size() < round.size() && it[0] != '0';
    };
    if (fractions.contains(std::string(round)) && std::ranges::any_of(fractions, is_lower_count))
      return {};
  }
  return fractions.empty() && std::ranges::min(values) >= 0 ? std::vector<double>{} : values;
}

// Of names that differ only in their numbers, and are in natural order.
std::vector<std::size_t> order_as_positions(const std::vector<SplitName>& names) {
  std::vector<std::vector<double>> positions;  // by number, then by name
  for (std::size_t field = 0; field < names[0].numbers.size(); ++field) {
    std::vector<NumberInName> numbers(names.size());
    std::ranges::transform(names, numbers.begin(),
                           [&](const auto& it) { return it.numbers[field]; });
    positions.push_back(positions_in(numbers));
  }
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ranges::all_of(positions, &std::vector<double>::empty)) return order;
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    for (std::size_t field = 0; const std::vector<double>& values : positions) {
      const std::string& of_a = names[a].numbers[field].digits;
      const std::string& of_b = names[b].numbers[field++].digits;
      if (values.empty() && of_a != of_b) return naturally_before(of_a, of_b);
      if (!values.empty() && values[a] != values[b]) return values[a] < values[b];
    }
    return false;
  });
  return order;
}

}  // namespace

std::string letters_of(std::string_view name) {
  return split_name(name).letters;
}

std::vector<std::size_t> order_of_names(const std::vector<std::string>& names,
                                        const Selection& selection) {
  std::vector<std::size_t> natural(names.size());
  std::iota(natural.begin(), natural.end(), 0);
  std::ranges::sort(natural, naturally_before,
                    [&](std::size_t i) -> const auto& { return names[i]; });
  if (selection.is_as_stored) return natural;
  struct Alike {
    std::vector<std::size_t> places;  // in the natural order
    std::vector<SplitName> names;
  };
  std::map<std::pair<std::string, std::size_t>, Alike> groups;
  for (std::size_t place = 0; place < natural.size(); ++place) {
    SplitName name = split_name(names[natural[place]]);
    Alike& group = groups[{name.letters, name.numbers.size()}];
    group.places.push_back(place);
    group.names.push_back(std::move(name));
  }
  std::vector<std::size_t> order = natural;
  for (const auto& [key, group] : groups) {
    for (std::size_t i = 0; const std::size_t from : order_as_positions(group.names))
      order[group.places[i++]] = natural[group.places[from]];
  }
  return order;
}

}  // namespace ks
