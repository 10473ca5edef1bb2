// Every row of every table of variants, against the reference.
#include <hwy/targets.h>

#include <algorithm>
#include <map>

#include "tests/support/fixtures.hpp"
#include "tests/support/random_tasks.hpp"

namespace ks::test {
namespace {

struct Row {
  const Filter* filter;
  const Variant* variant;
};

std::ostream& operator<<(std::ostream& out, const Row& row) {
  return out << row.filter->name << " " << row.variant->name;
}

std::vector<Row> correct_variants() {
  std::vector<Row> rows;
  for (const Filter& filter : all_filters()) {
    for (const Variant& variant : filter.variants) {
      if (!variant.pitfall && &variant != &filter.reference()) rows.push_back({&filter, &variant});
    }
  }
  return rows;
}

// Fewer under a sanitizer, more for a long hunt.
int case_count() {
  const char* text = std::getenv("KERNELSCOPE_TEST_CASES");
  return text == nullptr ? 150 : parse_int(text).value_or(0);
}

const Reference& reference_for(const Filter& filter, int index) {
  static std::map<std::pair<const Filter*, int>, Reference> known;
  Reference& reference = known[{&filter, index}];
  Progress progress;
  if (!reference.task) reference = compute_reference(random_task(filter, index), progress);
  return reference;
}

// The preferred block, one that the menu offers, and an odd one where the rule allows it.
std::vector<Block> blocks_to_try(const Variant& variant, int index) {
  const BlockRule& rule = variant.blocks;
  std::vector<Block> blocks{rule.preferred};
  if (!variant.has_block()) return blocks;
  const std::vector<Block> shapes = rule.shapes();
  blocks.push_back(shapes[static_cast<std::size_t>(index) % shapes.size()]);
  const Block odd{rule.smallest.width * (1 + index % 7), rule.smallest.height * (1 + index % 5)};
  if (rule.allows(odd)) blocks.push_back(odd);
  return blocks;
}

class EveryVariant : public testing::TestWithParam<Row> {
 protected:
  void SetUp() override {
    if (GetParam().variant->backend == Backend::cuda) KS_REQUIRE_CARD();
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(EveryVariant, EqualsTheReference) {
  const auto [filter, variant] = GetParam();
  const std::vector<i64> vector_widths = hwy::SupportedAndGeneratedTargets();
  int compared = 0;
  for (int index = 0; index < case_count(); ++index) {
    const Reference& reference = reference_for(*filter, index);
    for (const Block block : blocks_to_try(*variant, index)) {
      const Request request{reference.task, variant, block};
      if (!objection_to(request).empty()) {
        ASSERT_FALSE(variant->name.ends_with("tuned")) << objection_to(request);
        continue;
      }
      hwy::SetSupportedTargetsForTest(vector_widths[compared++ / 2 % vector_widths.size()]);
      const Verdict verdict = verdict_of(request, *reference.output);
      ASSERT_EQ(verdict.reason, "") << "case " << index << ": " << describe(request);
    }
  }
  EXPECT_GE(compared, case_count() / 4);
}

TEST_P(EveryVariant, TakesAnOrdinaryImageAtTheDefaults) {
  const SharedTask task = task_of(GetParam().filter->name, sample("sample:chart:211x97"));
  EXPECT_EQ(verdict_of(request_of(task, GetParam().variant->name), output_of(task)).reason, "");
}

INSTANTIATE_TEST_SUITE_P(All, EveryVariant, testing::ValuesIn(correct_variants()),
                         [](const testing::TestParamInfo<Row>& row) {
                           std::string name =
                               row.param.filter->name + '_' + row.param.variant->name;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace ks::test
