// The frames of a DICOM file as images. app/readers parses and decompresses them.
#include <algorithm>
#include <format>
#include <numeric>

#include "app/formats/dicom_positions.hpp"
#include "app/formats/formats.hpp"
#include "app/formats/kept_open.hpp"
#include "app/formats/lengths.hpp"
#include "app/formats/library_readers.hpp"
#include "app/formats/selecting.hpp"

namespace ks {
namespace {

// The bits that are not the sample's may hold anything, such as an overlay.
template <class T>
void keep_stored_bits(std::span<u8> bytes, int stored, int high_bit) {
  constexpr int bits = 8 * sizeof(T);
  for (std::size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T)) {
    T sample{};
    std::memcpy(&sample, &bytes[at], sizeof sample);
    sample = static_cast<T>(static_cast<T>(sample << (bits - 1 - high_bit)) >> (bits - stored));
    std::memcpy(&bytes[at], &sample, sizeof sample);
  }
}

// Empty if they can be.
std::string why_pixels_cannot_be_read(const DicomHeader& header) {
  if (header.bits_allocated % 8 != 0 ||
      !Encoding{header.kind, header.bits_allocated / 8}.is_known() ||
      (header.samples != 1 && header.samples != 3)) {
    return std::format("DICOM pixels of {} × {} bits cannot be read", header.samples,
                       header.bits_allocated);
  }
  return header.photometric == "PALETTE COLOR" ? "a DICOM picture with a palette cannot be read"
                                               : "";
}

// Frames may be stored in the order in which they were scanned. Empty where they stay as stored.
std::vector<int> frames_by_position(std::vector<SlicePosition>& positions) {
  if (positions.empty() || steps_between(positions)) return {};
  std::vector<int> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  const std::size_t along = widest_coordinate(positions);
  std::ranges::sort(order, {}, [&](int frame) { return positions[frame].at(along); });
  std::vector<SlicePosition> sorted(order.size());
  std::ranges::transform(order, sorted.begin(), [&](int frame) { return positions[frame]; });
  if (!steps_between(sorted)) return {};
  positions = std::move(sorted);
  return order;
}

class DicomFrames {
 public:
  DicomFrames(Path path, const DicomHeader& header)
      : path_(std::move(path)),
        encoding_{header.kind, header.bits_allocated / 8},
        layout_(checked_layout(encoding_.pixel_type(), header.place.size.width,
                               header.place.size.height, header.samples)),
        bits_stored_(header.bits_stored),
        high_bit_(header.high_bit),
        is_inverted_(header.photometric == "MONOCHROME1") {
    if (bits_stored_ < 1 || bits_stored_ > header.bits_allocated)
      bits_stored_ = header.bits_allocated;
    if (high_bit_ < bits_stored_ - 1 || high_bit_ >= header.bits_allocated)
      high_bit_ = bits_stored_ - 1;
  }

  Decoded read(int frame) {
    const std::size_t sample_bytes = encoding_.bytes;
    const std::size_t pixels = std::size_t{1} * layout_.width * layout_.height;
    const std::size_t size = 2 * ceil_div<std::size_t>(pixels * layout_.channels * sample_bytes, 2);
    require_host_memory(size);
    const auto memory = std::make_unique_for_overwrite<u8[]>(size);
    const std::span bytes(memory.get(), size);
    const DicomColours colours =
        file_.with([&] { return std::shared_ptr(library_readers().open_dicom(path_)); },
                   [&](DicomFile& file) { return file.read_frame(frame, bytes); });
    clear_other_bits(bytes);

    const int channels = colours.is_luma_first ? 1 : layout_.channels;
    const std::size_t step = sample_bytes * (colours.is_planar ? 1 : layout_.channels);
    Decoded decoded{Image({layout_.type, layout_.width, layout_.height, channels})};
    for (int c = 0; c < channels; ++c) {
      const u8* first = &bytes[c * sample_bytes * (colours.is_planar ? pixels : 1)];
      for (int y = 0; y < layout_.height; ++y)
        decode_samples(first + step * y * layout_.width, step, encoding_, layout_.width, decoded, c,
                       y, channels);
    }
    if (is_inverted_) invert(decoded.image, encoding_, bits_stored_);
    if (colours.is_luma_first) decoded.note = "only the luma of its colours is read";
    return decoded;
  }

 private:
  void clear_other_bits(std::span<u8> bytes) const {
    if (bits_stored_ == 8 * encoding_.bytes || encoding_.kind == 'f') return;
    const bool is_signed = encoding_.kind == 'i';
    switch (encoding_.bytes) {
    case 1:
      (is_signed ? keep_stored_bits<i8> : keep_stored_bits<u8>)(bytes, bits_stored_, high_bit_);
      break;
    case 2:
      (is_signed ? keep_stored_bits<i16> : keep_stored_bits<u16>)(bytes, bits_stored_, high_bit_);
      break;
    case 4:
      (is_signed ? keep_stored_bits<i32> : keep_stored_bits<u32>)(bytes, bits_stored_, high_bit_);
      break;
    default:
      (is_signed ? keep_stored_bits<i64> : keep_stored_bits<u64>)(bytes, bits_stored_, high_bit_);
    }
  }

  Path path_;
  Encoding encoding_;
  Layout layout_;
  int bits_stored_;
  int high_bit_;
  bool is_inverted_;
  KeptOpen<DicomFile> file_;
};

// Discs are written in upper case, and often mounted in lower case.
Path listed_path(const Path& folder, const std::string& name) {
  const Path relative = Path(name).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
    throw std::runtime_error("it lists a file outside its folder");
  const Path lower = folder / lower_case(relative.string());
  return !std::filesystem::exists(folder / relative) && std::filesystem::exists(lower)
             ? lower
             : folder / relative;
}

}  // namespace

Pages open_dicom(const InputFile& file, const Selection& /*selection*/) {
  DicomHeader header = library_readers().open_dicom(file.path())->header();
  Contents contents{.pages = 0};
  for (const std::string& name : header.listed_files)
    contents.other_files.push_back(listed_path(file.path().parent_path(), name));
  if (!header.has_pixels) return {contents};

  contents.pages = checked_slices(header.frames);
  contents.is_stack = contents.pages > 1;
  contents.place = header.place;
  const std::vector<int> order = frames_by_position(header.frame_positions);
  if (!order.empty()) contents.notes.emplace_back("its frames are ordered by their positions");
  const std::optional<SliceSteps> steps = steps_between(header.frame_positions);
  contents.spacing = spacing_of(1000 * header.column_step, 1000 * header.row_step,
                                1000 * (steps ? steps->usual : header.slice_step));
  if (steps && !steps->are_even) contents.notes.emplace_back(uneven_steps_note);
  note_rescaling(header.slope, header.intercept, contents);
  // A report's picture or a mask must not keep the other series of its folder from opening.
  if (const std::string cause = why_pixels_cannot_be_read(header); !cause.empty())
    return {contents,
            [cause](const InputFile&, int) -> Decoded { throw std::runtime_error(cause); }};
  const auto frames = std::make_shared<DicomFrames>(file.path(), header);
  return {contents, [frames, order](const InputFile&, int page) {
            return frames->read(order.empty() ? page : order[page]);
          }};
}

}  // namespace ks
