#pragma once

#include "ui/panels/frame.hpp"

namespace ks {

// What has to be done before there is such a figure, or nothing.
std::string why_no_figure(const Frame& frame, Subject subject);
std::string usual_caption(const Frame& frame, Subject subject);

}  // namespace ks
