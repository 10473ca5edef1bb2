#pragma once

#include <optional>

#include "app/formats/formats.hpp"

// Telling the formats apart. Content decides; a name only says what a file was meant to be.
namespace ks {

bool is_named_as_image(const Path& path);

// Nothing unless the file starts like an image or a .npy array.
std::optional<Pages> open_as_image(const InputFile& file, const Path& path);

// An image, an array or a series as text. Throws UnknownFormat for anything else.
Pages open_by_content(const InputFile& file, const Path& path, const TextOptions& text);

}  // namespace ks
