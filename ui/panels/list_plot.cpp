// An output or a buffer of one dimension, such as a histogram, in the canvas's place.
#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/style/plots.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_list_plot(const ImageFrame& frame, const Image& list) {
  const int length = list.width();
  // Each length is a plot of its own, so that another list starts out whole.
  ImGui::PushID(length);
  if (ImPlot::BeginPlot("##list", {-1, -1}, ImPlotFlags_CanvasOnly)) {
    ImPlot::SetupAxes("index", nullptr, 0, ImPlotAxisFlags_AutoFit);
    ImPlot::SetupAxisFormat(ImAxis_X1, "%.10g");
    ImPlot::SetupAxisLimitsConstraints(ImAxis_X1, -0.5, length - 0.5);
    ImPlot::SetupAxisLimits(ImAxis_X1, -0.5, length - 0.5);
    plot_series("values", frame.pictures.plotted_values(), colour::accent);
    if (frame.view.focus) plot_vertical_line("index", frame.focus().x, colour::text);
    if (ImPlot::IsPlotHovered() && !frame.view.is_pinned)
      frame.view.focus = Pixel{static_cast<int>(std::lround(ImPlot::GetPlotMousePos().x))};
    ImPlot::EndPlot();
  }
  ImGui::PopID();
}

}  // namespace ks
