#include "ui/panels/view_state.hpp"

#include <algorithm>
#include <cmath>

namespace ks {

void Camera::fit(ImVec2 image, ImVec2 canvas) {
  zoom = std::min(canvas.x / image.x, canvas.y / (image.y * aspect));
  origin = (canvas - image * pixel_size()) / 2;
}

void Camera::zoom_about(ImVec2 point, float new_zoom) {
  const ImVec2 place = to_image(point);
  zoom = std::clamp(new_zoom, least_zoom, most_zoom);
  origin = point - place * pixel_size();
  fits = false;
}

void ViewState::toggle_explanation() {
  tab = explains() ? Tab::cursor : Tab::source;
  panes.shows_plots = true;
}

Curiosity ViewState::curiosity() const {
  return {explains(), baseline,
          is_pinned && focus ? std::optional(cost::Point{focus->x, focus->y}) : std::nullopt,
          listing};
}

void ReliefCamera::turn_to(double new_round, double new_up) {
  round = std::remainder(new_round, 360);
  up = std::clamp(new_up, 0.0, 90.0);
}

}  // namespace ks
