#pragma once

#include "app/sources/source.hpp"
#include "ui/model/scene.hpp"
#include "ui/panels/view_state.hpp"

namespace ks {

// The experiment on display, without any folder's name.
Record record_of(const Scene& scene, const Source& source, const ViewState& view);

}  // namespace ks
