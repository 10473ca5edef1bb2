#pragma once

#include <deque>

#include "gpu/user/user_kernel.hpp"

namespace ks {

// The runs on which explanations are compared with a GPU.
class AgreementCases {
 public:
  struct Case {
    std::string work;  // cases of the same work are variants of one task
    Request request;

    [[nodiscard]] std::string name() const { return work + ' ' + request.variant->name; }
  };

  // Every variant of ours that is no pitfall, then the kernels of those files.
  AgreementCases(const std::string& photograph, const std::vector<std::string>& kernel_paths);

  [[nodiscard]] const std::vector<Case>& all() const { return cases_; }

 private:
  void add_variants(const std::string& filter_name, const SharedInput& input);

  std::deque<UserKernel> kernels_;
  std::vector<Case> cases_;
};

}  // namespace ks
