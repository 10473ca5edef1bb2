// Series as text.
#include "app/export/export.hpp"
#include "app/sources/source.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/process.hpp"

namespace ks::test {
namespace {

Values read(std::string_view text, const TextOptions& options = {}) {
  return values_of(
      read_text_series({reinterpret_cast<const u8*>(text.data()), text.size()}, options).image);
}

TEST(TextSeries, AsPeopleSaveThem) {
  for (const char* text :
       {"1.5\n-2\ninf\n", "1.5\r\n\r\n-2\r\nInf", "1.5\r-2\r+Infinity\r", "\ufeff1.5\n−2\n∞\n",
        "1.5,-2,inf\n", "1.5; -2; inf;", "1.5\t-2\tinf", "  1.5   -2  inf", "a,1.5,-2,inf",
        "Run 3, 2024-05-01\n\nvalue\n15e-1\n-2.0\ninf\n", "# by hand\n\"1.5\"\n\"-2\"\n\"inf\"\n",
        "x,y,z\n1.5,-2,inf\n", "sep=;\nvalue;;\n1,5;;\n;;\n-2;;\ninf;;\n",
        ",value\n,1.5\n,-2\n,inf\n"}) {
    EXPECT_EQ(read(text), (Values{1.5, -2, inf})) << text;
  }
}

TEST(TextSeries, Columns) {
  const char* table = "Title\ntime,Cost,note\n0,5,ok\n1,7,ok\n";
  EXPECT_EQ(read(table, {"cost"}), (Values{5, 7}));
  EXPECT_EQ(read("time,cost\ns,EUR\n0,5\n1,7\n", {"cost"}), (Values{5, 7}));
  EXPECT_THAT([] { read("time\n0\n1\n", {"cost"}); }, throws("no column 'cost'"));
  EXPECT_EQ(read(table, {"1"}), (Values{0, 1}));
  EXPECT_EQ(read(",0\n0,5\n1,7\n", {"2"}), (Values{5, 7}));
  EXPECT_EQ(read("a;b\n1;0,25\n2;\n", {"b"}), Values{0.25});
  EXPECT_EQ(read("1,5\n2,25\n", {.decimal_comma = true}), (Values{1.5, 2.25}));
  EXPECT_THAT([&] { read(table, {"price"}); },
              throws("line 2 has no column 'price': --column takes time, Cost, note or"));
}

TEST(TextSeries, WhatIsAmbiguousOrWrongNamesItsLine) {
  struct Case {
    const char* text;
    const char* message;
  };
  for (const Case& wrong :
       std::vector<Case>{{"a,b\n1,2\n3,4\n", "line 2 has 2 columns: choose one with --column"},
                         {"1,5\n2\n", "line 1 has 2 columns"},
                         {"1\n2,5\n3\n", "line 2 has 2 columns"},
                         {"\"1,234\"\n\"12,500\"\n", "line 1 has '1,234', where the comma"},
                         {"1\n\nabc\n2\n", "line 3 has 'abc'"},
                         {"value\nNA\n2\n", "line 2 has 'NA'"},
                         {"1.2.3\n2\n", "line 1 has '1.2.3'"},
                         {"1\n#N/A\n2\n", "line 2 has '#N/A'"},
                         {"cost\nabout 1.5\n2\n", "line 2 has 'about 1.5'"},
                         {"１．５\n2\n", "line 1 has '１．５'"},
                         {"#DIV/0!,2,3\n", "line 1 has '#DIV/0!'"},
                         {"1\nnan\n", "line 2 has 'nan'"},
                         {"1\n2\nTotal\n", "line 3 has 'Total'"},
                         {"1,,3\n", "line 1 has an empty cell"},
                         {"value\n\"\"\n2\n3\n", "line 2 has an empty cell"},
                         {"1\r\n\"\"\r\n3\r\n", "line 2 has an empty cell"},
                         {"\n\n", "no numbers"}}) {
    EXPECT_THAT([&] { read(wrong.text); }, throws(wrong.message)) << wrong.text;
  }
}

TEST(TextSeries, WhatIsWrittenReadsBackExactly) {
  const Scratch folder;
  const std::vector<std::pair<SampleType, Values>> cases{
      {SampleType::f32, {0.1F, -1e-41F, 3e38F, inf}},
      {SampleType::f64, {0.1, 1.0 / 3, -5e-324, 1e300}},
      {SampleType::i32, {-2147483648, 0, 2147483647}}};
  for (const auto& [type, values] : cases) {
    const SharedImage series = image_of(type, static_cast<int>(values.size()), values);
    for (const char* name : {"c.csv", "c.npy"}) {
      export_outputs(folder / name, {.kind = OutputKind::series,
                                     .layout = series->layout(),
                                     .produce = [&](int) { return series->copy(); }});
      EXPECT_EQ(values_of(*Source({folder / name, folder / name}).load()->second), values) << name;
    }
  }
}

}  // namespace
}  // namespace ks::test
