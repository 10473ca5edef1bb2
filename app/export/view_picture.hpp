#pragma once

#include <string_view>

#include "gpu/core/filter.hpp"
#include "gpu/run/explanation.hpp"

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

// Of the request's costs on the simulator. Throws Refusal for a variant that has none.
Image map_picture(cost::Map map, const Machine& machine, const Request& request,
                  Progress& progress);

}  // namespace ks
