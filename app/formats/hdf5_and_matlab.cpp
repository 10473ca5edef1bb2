// HDF5, and MATLAB's files, which are HDF5 from version 7.3 on.
#include "app/formats/array_pages.hpp"
#include "app/formats/formats.hpp"
#include "app/formats/library_readers.hpp"

namespace ks {
namespace {

Pages library_pages(
    const Path& path, std::vector<Array> arrays, const Selection& selection,
    const std::function<std::unique_ptr<Samples>(const Path&, const Array&)>& open) {
  return pages_among(std::move(arrays), selection, [&](const Array& array) {
    return array_pages(array, selection, Access::in_batches, [=] { return open(path, array); });
  });
}

Pages hdf5_pages(const Path& path, Array::Habit habit, const Selection& selection) {
  const LibraryReaders& readers = library_readers();
  return library_pages(path, readers.hdf5_arrays(path, habit), selection, readers.open_hdf5);
}

// matio takes a file that is cut short for one with fewer variables, or with zeros in the last.
void require_whole_variables(const InputFile& file, bool is_swapped) {
  constexpr u64 tag_bytes = 8;
  for (u64 at = 128; at + tag_bytes <= file.size();) {
    const auto stored = number_at<u32>(file.part(at, tag_bytes), 4);
    const u64 length = is_swapped ? __builtin_bswap32(stored) : stored;
    file.require(at + tag_bytes, length);
    if (length == 0) return;
    at += tag_bytes + length;
  }
}

}  // namespace

Pages open_hdf5(const InputFile& file, const Selection& selection) {
  return hdf5_pages(file.path(), Array::Habit::numpy, selection);
}

Pages open_matlab(const InputFile& file, const Selection& selection) {
  const std::vector<u8> version = file.part(124, 4);
  const bool is_swapped = version[2] == 'M';
  if (version[is_swapped ? 0 : 1] == 2)
    return hdf5_pages(file.path(), Array::Habit::matlab, selection);
  require_whole_variables(file, is_swapped);
  const LibraryReaders& readers = library_readers();
  std::vector<Array> arrays = readers.matlab_5_arrays(file.path());
  // MATLAB may store a sample of any type in one byte.
  for (const Array& array : arrays)
    file.require(0, array.bytes() / array.encoding.bytes / best_deflate_ratio);
  return library_pages(file.path(), std::move(arrays), selection,
                       [&readers](const Path& path, const Array& array) {
                         return samples_in(readers.open_matlab_5(path, array), 0, array);
                       });
}

}  // namespace ks
