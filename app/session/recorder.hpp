#pragma once

#include "app/io/source.hpp"
#include "ui/scene.hpp"
#include "ui/view_state.hpp"

namespace ks {

// The experiment on display, without any folder's name.
Record record_of(const Scene& scene, const Source& source, const ViewState& view);

}  // namespace ks
