// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" int cuDriverGetVersion(int* version) {
  *version = 12020;
  return 0;
}
