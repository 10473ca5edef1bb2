#pragma once

#include <string_view>

#include "gpu/core/filter.hpp"

namespace ks {

// What a view is drawn from.
struct ViewSubject {
  SharedTask task;
  SharedImage output;
  SharedImage expected;          // for the view "difference"
  const Image* truth = nullptr;  // a labelled surface
};

// What the window's view of this name shows of an image at first, pixel for pixel, as u8 grey or
// RGB. It is painted on the CPU, so it needs no OpenGL.
Image view_picture(std::string_view view, const ViewSubject& subject, Progress& progress);

}  // namespace ks
