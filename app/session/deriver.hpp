#pragma once

#include "app/session/computed.hpp"
#include "app/session/messenger.hpp"
#include "app/session/output_key.hpp"

namespace ks {

// Works out the histogram, the extra view and the difference while they are looked at.
class Deriver {
 public:
  // Variants that the difference view compares with run on `background`.
  Deriver(Derived& derived, const Scene& scene, const Machine& background, Messenger& messenger);

  // Takes in finished work, and drops what is not of the input and the result on display.
  void follow();
  void advance();
  // Stops all work until the next `advance`.
  void pause();
  [[nodiscard]] bool is_busy() const;
  [[nodiscard]] bool is_settled() const;

 private:
  struct ExtraKey {
    OutputKey output;
    const ExtraView* view;
    bool operator==(const ExtraKey&) const = default;
  };
  struct ContrastKey {
    OutputKey output;
    Request against;
    bool operator==(const ContrastKey&) const = default;
  };

  void follow_levels();
  void follow_extra_view();
  void follow_contrast();
  void start_contrast();

  Derived& derived_;
  const Scene& scene_;
  const Machine& background_;
  const ExtraView* last_view_ = nullptr;  // its picture is kept, for flicking between two views
  Computed<Experiment, std::shared_ptr<const Levels>> levels_;
  Computed<ExtraKey, ExtraPicture> extra_;
  Computed<ContrastKey, Contrast> contrast_;
};

}  // namespace ks
