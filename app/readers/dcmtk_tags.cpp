#include "app/readers/dcmtk_tags.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcsequen.h>

#include <algorithm>
#include <cmath>

namespace ks::readers {
namespace {

DcmItem* first_item(DcmItem* item, const DcmTagKey& sequence) {
  DcmItem* first = nullptr;
  if (item != nullptr) item->findAndGetSequenceItem(sequence, first);
  return first;
}

std::optional<Vector3> vector_in(DcmItem* item, const DcmTagKey& tag, unsigned first = 0) {
  const auto at = [&](unsigned index) { return real_in(item, tag, first + index); };
  if (!at(0) || !at(1) || !at(2)) return std::nullopt;
  const Vector3 vector{*at(0), *at(1), *at(2)};
  return length_of(vector) < 1e12 ? std::optional(vector) : std::nullopt;
}

// An OCT frame may give only the two ends of its line on the fundus picture.
std::optional<Vector3> normal_on_fundus(DcmItem* frame) {
  DcmItem* location = first_item(frame, DCM_OphthalmicFrameLocationSequence);
  const Float32* ends = nullptr;
  unsigned long count = 0;
  if (location != nullptr) location->findAndGetFloat32Array(DCM_ReferenceCoordinates, ends, &count);
  if (count != 4) return std::nullopt;
  return normal_of({ends[2] - ends[0], ends[3] - ends[1], 0}, {0, 0, 1});
}

}  // namespace

std::string text_in(DcmItem* item, const DcmTagKey& tag) {
  OFString text;
  if (item != nullptr) item->findAndGetOFStringArray(tag, text);
  return {text.c_str(), text.size()};
}

std::optional<double> real_in(DcmItem* item, const DcmTagKey& tag, unsigned index) {
  double value = 0;
  const bool is_there = item != nullptr && item->findAndGetFloat64(tag, value, index).good();
  return is_there && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<int> whole_in(DcmItem* item, const DcmTagKey& tag) {
  long value = 0;
  const bool is_there = item != nullptr && item->findAndGetLongInt(tag, value).good();
  return is_there ? std::optional(static_cast<int>(value)) : std::nullopt;
}

std::vector<DcmItem*> items_in(DcmItem* item, const DcmTagKey& tag) {
  DcmSequenceOfItems* sequence = nullptr;
  std::vector<DcmItem*> items;
  if (item->findAndGetSequence(tag, sequence).bad()) return items;
  for (DcmObject* it = nullptr; (it = sequence->nextInContainer(it)) != nullptr;)
    items.push_back(static_cast<DcmItem*>(it));
  return items;
}

DcmItem* holder(DcmItem* data, DcmItem* frame, const DcmTagKey& group, const DcmTagKey& tag) {
  for (DcmItem* groups : {frame, first_item(data, DCM_SharedFunctionalGroupsSequence)}) {
    DcmItem* item = first_item(groups, group);
    if (item != nullptr && item->tagExistsWithValue(tag)) return item;
  }
  return data;
}

Rescale rescale_in(DcmItem* data, DcmItem* frame) {
  const auto real = [&](const DcmTagKey& tag) {
    return real_in(holder(data, frame, DCM_PixelValueTransformationSequence, tag), tag);
  };
  return {real(DCM_RescaleSlope).value_or(1), real(DCM_RescaleIntercept).value_or(0)};
}

SlicePlace place_in(DcmItem* data, DcmItem* frame, int index) {
  const auto real = [&](const DcmTagKey& group, const DcmTagKey& tag) {
    return real_in(holder(data, frame, group, tag), tag);
  };
  SlicePlace place{.number = index, .index = index};
  place.position =
      vector_in(holder(data, frame, DCM_PlanePositionSequence, DCM_ImagePositionPatient),
                DCM_ImagePositionPatient);
  DcmItem* plane = holder(data, frame, DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient);
  place.normal = normal_of(vector_in(plane, DCM_ImageOrientationPatient).value_or(Vector3{}),
                           vector_in(plane, DCM_ImageOrientationPatient, 3).value_or(Vector3{}));
  if (const auto fundus = normal_on_fundus(frame); fundus && !place.position) place.normal = fundus;
  // Older files may give only the distance along the normal.
  if (const auto along = real_in(data, DCM_SliceLocation);
      along && std::abs(*along) < 1e12 && !place.position && frame == nullptr) {
    place.position = place.normal.value_or(Vector3{0, 0, 1});
    const double sign =
        std::ranges::max(*place.position, {}, [](double it) { return std::abs(it); });
    for (double& part : *place.position) part *= std::copysign(1, sign) * *along;
  }
  const int segment =
      whole_in(first_item(frame, DCM_SegmentIdentificationSequence), DCM_ReferencedSegmentNumber)
          .value_or(0);
  place.kind = {{1.0 * whole_in(data, DCM_EchoNumbers).value_or(0),
                 real(DCM_MREchoSequence, DCM_EffectiveEchoTime)
                     .value_or(real_in(data, DCM_EchoTime).value_or(0)),
                 real(DCM_MRDiffusionSequence, DCM_DiffusionBValue).value_or(0), 1.0 * segment},
                text_in(data, DCM_ImageType) +
                    text_in(first_item(frame, DCM_MRImageFrameTypeSequence), DCM_FrameType)};
  return place;
}

Palette palette_in(DcmItem* item, char kind) {
  Palette palette;
  for (Uint16 colour = 0; colour < 3; ++colour) {
    const auto described = [&](unsigned index) {
      long value = 0;
      item->findAndGetLongInt(DcmTagKey(0x28, 0x1101 + colour), value, index);
      return static_cast<u16>(value);
    };
    const Uint16* words = nullptr;
    unsigned long count = 0;
    item->findAndGetUint16Array(DcmTagKey(0x28, 0x1201 + colour), words, &count);
    const std::size_t entries = described(0) == 0 ? 65536 : described(0);
    const bool is_packed = count < entries && described(2) == 8;
    if (words == nullptr || count * (is_packed ? 2 : 1) < entries || kind == 'f')
      throw std::runtime_error("its palette is segmented, missing or damaged, and cannot be read");
    const auto* bytes = reinterpret_cast<const u8*>(words);
    palette.tables.at(colour) = is_packed ? std::vector<u16>(bytes, bytes + entries)
                                          : std::vector<u16>(words, words + entries);
    palette.first = kind == 'i' ? static_cast<i16>(described(1)) : described(1);
  }
  return palette;
}

}  // namespace ks::readers
