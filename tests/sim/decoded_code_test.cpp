#include "gpu/sim/decoded_code.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace ks::test {
namespace {

SharedCode code_with_entry(const std::string& name) {
  return std::make_shared<const Code>(Code{fmt::format(
      ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry {}()\n{{\nret;\n}}\n",
      name)});
}

TEST(DecodedCode, IsSharedForAsLongAsItsCodeLives) {
  SharedCode code = code_with_entry("k");
  const std::weak_ptr first = sim::DecodedCode::of(code).kernel("k");
  const SharedCode other = code_with_entry("k");
  EXPECT_EQ(sim::DecodedCode::of(code).kernel("k"), first.lock());
  EXPECT_NE(sim::DecodedCode::of(other).kernel("k"), first.lock());

  code = code_with_entry("renamed");
  EXPECT_NE(sim::DecodedCode::of(code).kernel("renamed"), nullptr);
  EXPECT_TRUE(first.expired());
}

}  // namespace
}  // namespace ks::test
