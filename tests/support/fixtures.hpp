#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "gpu/filters/filters.hpp"
#include "gpu/run/verdict.hpp"

namespace ks::test {

constexpr float inf = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

using Values = std::vector<double>;
using Assignments = std::vector<std::pair<std::string, std::string>>;

const Machine& machine();

// The GPU or, where there is none, the simulator. KERNELSCOPE_REQUIRE_GPU rules that out.
DeviceChoice device_choice();
// The request as it runs there.
Request placed(const Request& request);

// Skips the test where there is no GPU, or fails it if KERNELSCOPE_REQUIRE_GPU is set.
#define KS_REQUIRE_CARD()                                      \
  if (!::ks::test::machine().card) {                           \
    ASSERT_EQ(std::getenv("KERNELSCOPE_REQUIRE_GPU"), nullptr) \
        << ::ks::test::machine().why_no_card;                  \
    GTEST_SKIP() << ::ks::test::machine().why_no_card;         \
  }

// Samples row by row.
SharedImage image_of(SampleType type, int width, const Values& samples, int channels = 1);
SharedInput input_of(SampleType type, int width, const Values& samples, int channels = 1);
SharedInput series_of(SampleType type, const Values& a, const Values& b);
SharedInput sample(const std::string& name);
Values values_of(const Image& image);

SharedTask task_of(const std::string& filter, SharedInput input,
                   const Assignments& assignments = {});
Request request_of(const SharedTask& task, const std::string& variant);
// These three run at the venue.
Image output_of(const SharedTask& task, const std::string& variant = "cpu-reference");
Values reference_values(const std::string& filter, SharedInput input,
                        const Assignments& assignments = {});
Verdict verdict_of(const Request& request, const Image& reference);

// Matches a function that throws an Error whose message holds the text.
template <class Error = std::runtime_error>
auto throws(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace ks::test
