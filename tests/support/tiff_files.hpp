#pragma once

#include <tiffio.h>

#include <map>
#include <string>
#include <vector>

#include "gpu/core/sample_type.hpp"

// TIFFs, built byte by byte.
namespace ks::test {

struct Page {
  u16 width = 1;
  u16 bits = 8;
  std::string samples;
  std::map<u16, std::vector<u16>> tags;
  std::string description;
};

// Each page is one row, uncompressed: its directory, its tags' values, then its samples.
std::string tiff(const std::vector<Page>& pages);

}  // namespace ks::test
