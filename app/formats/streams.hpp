#pragma once

#include <memory>

#include "app/formats/array.hpp"

// Where an array's bytes come from.
namespace ks {

// No deflated stream is shorter than its contents by more than this.
constexpr u64 best_deflate_ratio = 1032;

std::unique_ptr<ByteStream> plain_stream(const Path& path);
// Of the gzip or zlib data that starts at that byte of the file.
std::unique_ptr<ByteStream> gzip_stream(const Path& path, u64 start = 0);
bool is_gzip(const InputFile& file, u64 start = 0);
std::unique_ptr<ByteStream> memory_stream(std::shared_ptr<const std::vector<u8>> bytes);

// Of an array whose samples follow one another from `offset` on.
std::unique_ptr<Samples> samples_in(std::unique_ptr<ByteStream> stream, u64 offset,
                                    const Array& array);

}  // namespace ks
