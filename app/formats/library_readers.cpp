#include "app/formats/library_readers.hpp"

#include <dlfcn.h>

namespace ks {

const LibraryReaders& library_readers() {
  static const LibraryReaders& readers = []() -> const LibraryReaders& {
    // The program's RPATH leads to it.
    void* module = dlopen("kernelscope_readers.so", RTLD_LAZY | RTLD_LOCAL);
    const void* table = module == nullptr ? nullptr : dlsym(module, "kernelscope_readers");
    if (table == nullptr)
      throw std::runtime_error(std::string("its reader cannot be loaded: ") + dlerror());
    return *static_cast<const LibraryReaders*>(table);
  }();
  return readers;
}

}  // namespace ks
