#include "gpu/user/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <format>

#include "gpu/core/errors.hpp"
#include "gpu/core/text.hpp"

namespace ks {
namespace {

// Loosest first. A longer sign comes before its own beginning.
constexpr std::array<std::array<std::string_view, 4>, 6> operators{
    {{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}};

std::optional<bool> truth_of(std::string_view sign, i64 a, i64 b) {
  if (sign == "||") return a != 0 || b != 0;
  if (sign == "&&") return a != 0 && b != 0;
  if (sign == "==") return a == b;
  if (sign == "!=") return a != b;
  if (sign == "<=") return a <= b;
  if (sign == ">=") return a >= b;
  if (sign == "<") return a < b;
  if (sign == ">") return a > b;
  return std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): expressions nest, and `operand` bounds the depth
class Evaluator {
 public:
  Evaluator(std::string_view text, const Names& names, bool computes)
      : text_(text), rest_(text), names_(names), computes_(computes) {}

  std::vector<i64> whole_list() {
    std::vector<i64> values{chain(0)};
    while (take(",")) values.push_back(chain(0));
    if (!rest_.empty()) fail(std::format("'{}' is not expected", rest_));
    return values;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Refusal(std::format("in '{}', {}", text_, cause));
  }

  bool take(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) fail(std::format("a '{}' is missing", sign));
  }

  std::string word() {
    take("");
    const auto* end = std::ranges::find_if(
        rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; });
    std::string found(rest_.begin(), end);
    if (found.empty()) fail("a number or a name is missing");
    rest_.remove_prefix(found.size());
    return found;
  }

  [[nodiscard]] i64 combined(std::string_view sign, i64 a, i64 b) const {
    if (!computes_) return 0;
    if (const std::optional<bool> truth = truth_of(sign, a, b)) return *truth ? 1 : 0;
    if (sign == "min") return std::min(a, b);
    if (sign == "max") return std::max(a, b);
    constexpr i64 largest = i64{1} << 53;
    i64 result = sign == "-" ? a - b : a + b;
    if (sign == "*" && __builtin_mul_overflow(a, b, &result)) result = largest;
    if (result >= largest || result <= -largest) fail("a value is too large");
    if (sign == "+" || sign == "-" || sign == "*") return result;
    if (b == 0) fail("there is a division by zero");
    return sign == "/" ? a / b : sign == "%" ? a % b : ceil_div(a, b);
  }

  i64 chain(std::size_t level) {
    if (level == operators.size()) return operand();
    const auto& signs = operators.at(level);
    for (i64 value = chain(level + 1);;) {
      const auto* sign =
          std::ranges::find_if(signs, [&](std::string_view it) { return !it.empty() && take(it); });
      if (sign == signs.end()) return value;
      value = combined(*sign, value, chain(level + 1));
    }
  }

  i64 operand() {
    if (++operands_ > 200) fail("there are too many terms");
    if (take("-")) return -operand();
    if (take("!")) return operand() == 0 ? 1 : 0;
    if (!take("(")) return named(word());
    const i64 value = chain(0);
    expect(")");
    return value;
  }

  i64 named(std::string name) {
    if (const std::optional<int> number = parse_int(name)) return *number;
    if (name == "min" || name == "max" || name == "ceil_div") {
      expect("(");
      const i64 first = chain(0);
      expect(",");
      const i64 second = chain(0);
      expect(")");
      return combined(name, first, second);
    }
    if (name == "sizeof") {
      expect("(");
      name += '(' + word() + ')';
      expect(")");
    }
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    std::vector<std::string> known;
    for (const auto& entry : names_) known.push_back(entry.first);
    fail(std::format("'{}' is not known: use whole numbers, {}", name, one_of(known)));
  }

  std::string_view text_;
  std::string_view rest_;
  const Names& names_;
  bool computes_;
  int operands_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<i64> evaluate(std::string_view expressions, const Names& names) {
  return Evaluator(expressions, names, true).whole_list();
}

std::size_t count_expressions(std::string_view expressions, const Names& names) {
  return Evaluator(expressions, names, false).whole_list().size();
}

}  // namespace ks
