// LZF, which every h5py can write and HDF5 itself cannot read.
#include <hdf5.h>

#include "app/readers/readers.hpp"

namespace ks::readers {
namespace {

// Returns how many bytes came out, or 0 for damage. The top three bits of a token are 0 before
// literal bytes, and else the length of a copy of earlier ones, which at 7 goes on in the next
// byte.
std::size_t expand_lzf(Bytes code, std::span<u8> to) {
  std::size_t done = 0;
  while (code.size() >= 2) {
    const std::size_t kind = code[0] >> 5;
    const std::size_t low = code[0] & 31;
    const std::size_t used = kind == 0 ? low + 2 : kind == 7 ? 3 : 2;
    const std::size_t length = kind == 0 ? low + 1 : kind + 2 + (kind == 7 ? code[1] : 0);
    if (used > code.size() || length > to.size() - done) return 0;
    const std::size_t back = (low << 8 | code[used - 1]) + 1;
    if (kind != 0 && back > done) return 0;
    const u8* from = kind == 0 ? &code[1] : &to[done - back];
    for (std::size_t i = 0; i < length; ++i) to[done++] = from[i];  // they may overlap
    code = code.subspan(used);
  }
  return code.empty() ? done : 0;
}

// h5py's third setting is the length of a chunk.
std::size_t lzf_filter(unsigned /*flags*/, std::size_t count, const unsigned* settings,
                       std::size_t bytes, std::size_t* room, void** buffer) {
  constexpr std::size_t best_ratio = 88;
  if (count < 3 || settings[2] > best_ratio * bytes) return 0;
  const std::size_t length = settings[2];
  std::unique_ptr<void, decltype(&H5free_memory)> chunk(H5allocate_memory(length, false),
                                                        H5free_memory);
  if (!chunk || expand_lzf({static_cast<const u8*>(*buffer), bytes},
                           {static_cast<u8*>(chunk.get()), length}) != length)
    return 0;
  H5free_memory(*buffer);
  *buffer = chunk.release();
  return *room = length;
}

}  // namespace

void register_lzf() {
  constexpr H5Z_class2_t filter{.version = H5Z_CLASS_T_VERS,
                                .id = 32000,
                                .decoder_present = 1,
                                .name = "lzf",
                                .filter = lzf_filter};
  H5Zregister(&filter);
}

}  // namespace ks::readers
