// Files that are easy to misread, against the table that comes with them.
#include <fstream>
#include <numeric>

#include "tests/support/file_reading.hpp"

namespace ks::test {
namespace {

Arguments cells_between(char separator, const std::string& text) {
  Arguments cells;
  std::istringstream stream(text);
  for (std::string cell; std::getline(stream, cell, separator);) cells.push_back(cell);
  return cells;
}

// A list such as "12,4,60", "12,4,60 or -" or "-".
void expect_listed(const Values& found, const std::string& list) {
  const Arguments cells = cells_between(',', list == "-" ? "" : list.substr(0, list.find(' ')));
  ASSERT_EQ(found.size(), cells.size()) << list;
  for (std::size_t i = 0; i < cells.size(); ++i)
    EXPECT_NEAR(found[i], parse_number(cells[i]).value(), 1e-5 * found[i]) << list;
}

void expect_read_as_listed(const Source& source, const Arguments& row) {
  const SharedImage first = source.load()->grey;
  Values means;
  for (int slice = 0; slice < source.slice_count(); ++slice) {
    const Values samples = values_of(*source.load_matching(slice, first->layout())->grey);
    means.push_back(std::reduce(samples.begin(), samples.end()) / first->width() / first->height());
  }
  double corner = 0;
  for (int i = 0; i < 16 * 12; ++i) corner += first->value(i % 12, i / 12);
  Values steps;
  if (const std::optional<Spacing>& spacing = source.file_spacing()) {
    steps = {spacing->column, spacing->row};
    if (spacing->slice) steps.push_back(*spacing->slice);
  }
  expect_listed({1.0 * first->height(), 1.0 * first->width()}, row[2] + ',' + row[3]);
  expect_listed(steps, row[4]);
  expect_listed(means, row[5]);
  expect_listed({corner / (16 * 12)}, row[6]);
}

TEST(AwkwardFiles, AreReadOrRefusedAsTheirTableSays) {
  const Path files = Path(KERNELSCOPE_SOURCE) / "../shared/data/awkward";
  std::ifstream table(files / "expected.tsv");
  if (!table) GTEST_SKIP() << "there is no " << files;
  std::string line;
  std::getline(table, line);
  int checked = 0;
  for (; std::getline(table, line); ++checked) {
    const Arguments row = cells_between('\t', line);
    SCOPED_TRACE(row.at(0));
    try {
      expect_read_as_listed(Source({files / row[0]}), row);
    } catch (const std::runtime_error& error) {
      const std::string message = error.what();
      EXPECT_THAT(row.at(7), testing::HasSubstr("refuse")) << message;
      EXPECT_THAT(message, testing::HasSubstr(row[0]));
      EXPECT_THAT(message.substr(message.find(": ")), testing::ContainsRegex(row.at(8)));
    }
  }
  EXPECT_GE(checked, 30);
}

}  // namespace
}  // namespace ks::test
