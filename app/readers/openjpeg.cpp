// JPEG 2000, which DCMTK leaves to others.
#include <openjpeg-2.5/openjpeg.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "app/readers/readers.hpp"

namespace ks::readers {
namespace {

struct CodeCursor {
  Bytes code;
  std::size_t at = 0;
};

using CodeStream = std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)>;

CodeStream stream_over(CodeCursor& cursor) {
  CodeStream stream(opj_stream_default_create(OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(stream.get(), cursor.code.size());
  opj_stream_set_read_function(stream.get(), [](void* to, OPJ_SIZE_T wanted, void* from) {
    auto& [code, at] = *static_cast<CodeCursor*>(from);
    if (at >= code.size()) return static_cast<OPJ_SIZE_T>(-1);
    const std::size_t count = std::min(wanted, code.size() - at);
    std::memcpy(to, &code[at], count);
    at += count;
    return count;
  });
  opj_stream_set_skip_function(stream.get(), [](OPJ_OFF_T count, void* from) {
    static_cast<CodeCursor*>(from)->at += static_cast<std::size_t>(count);
    return count;
  });
  opj_stream_set_seek_function(stream.get(), [](OPJ_OFF_T to, void* from) {
    static_cast<CodeCursor*>(from)->at = static_cast<std::size_t>(to);
    return OPJ_TRUE;
  });
  return stream;
}

}  // namespace

void decode_jpeg_2000(Bytes code, Size size, int samples, int sample_bytes, std::span<u8> to) {
  const auto require = [](bool is_sound) {
    if (!is_sound) throw std::runtime_error("the JPEG 2000 of a frame is damaged");
  };
  CodeCursor cursor{code};
  const CodeStream stream = stream_over(cursor);
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(
      opj_create_decompress(as_text(code).starts_with('\xff') ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
      opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_image_t* header = nullptr;
  const bool has_header = opj_setup_decoder(codec.get(), &parameters) != 0 &&
                          opj_read_header(stream.get(), codec.get(), &header) != 0;
  const std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)> image(header, opj_image_destroy);
  const auto fits = [&] {
    return std::cmp_equal(image->numcomps, samples) &&
           std::ranges::all_of(
               std::span(image->comps, image->numcomps), [&](const opj_image_comp_t& it) {
                 return std::cmp_equal(it.w, size.width) && std::cmp_equal(it.h, size.height);
               });
  };
  require(has_header && sample_bytes <= 4 && fits());
  require(opj_decode(codec.get(), stream.get(), image.get()) != 0 && fits());

  const std::size_t pixels = std::size_t{1} * size.width * size.height;
  for (int c = 0; c < samples; ++c) {
    require(image->comps[c].data != nullptr);
    for (std::size_t i = 0; i < pixels; ++i)
      std::memcpy(&to[(i * samples + c) * sample_bytes], &image->comps[c].data[i], sample_bytes);
  }
}

}  // namespace ks::readers
