#pragma once

#include <memory>
#include <string>

#include "gpu/device/stream.hpp"

namespace ks {

// A CUDA device and the one stream that variants run on. It must outlive what is allocated on it.
class Card {
 public:
  // Throws Refusal, with the remedy, when there is no such card or it cannot run our kernels.
  explicit Card(int index);

  // Each thread calls this before it uses the card.
  void make_current() const;

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] std::string name() const { return properties_.name; }
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  void wait() const { stream_.wait(); }

  // A cautious guess at instructions a second over all threads, for sizing launches.
  [[nodiscard]] double instruction_rate() const;

 private:
  int index_;
  cudaDeviceProp properties_;
  Stream stream_;
};

// "13.0", or nothing where there is no driver.
std::string cuda_driver_version();

// The card, or why there is none.
struct Machine {
  std::unique_ptr<Card> card;
  std::string why_no_card;
};

Machine find_card(int index);

}  // namespace ks
