// A driver for CUDA 12.2 with one GPU, whose compute capability is OLD_DRIVER_CARD, or else 86.
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming): the driver's names for them
extern "C" {

int cuDriverGetVersion(int* version) {
  *version = 12020;
  return 0;
}

int cuInit(unsigned /*flags*/) {
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int room, int /*device*/) {
  std::snprintf(name, static_cast<std::size_t>(room), "A GPU");
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int major_attribute = 75;
  const char* card = std::getenv("OLD_DRIVER_CARD");
  const int capability = card != nullptr ? static_cast<int>(std::strtol(card, nullptr, 10)) : 86;
  *value = attribute == major_attribute ? capability / 10 : capability % 10;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
