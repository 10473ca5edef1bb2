#include "ui/style/theme.hpp"

#include <dlfcn.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>

#include <cmath>
#include <initializer_list>

#include "ui/style/embedded.hpp"

namespace ks {
namespace {

constexpr float font_size = 15;

void add_font(std::string_view file, bool fills_gaps_of_last) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = fills_gaps_of_last;
  ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()),
                                             static_cast<int>(file.size()), font_size, &config);
}

void set_colours(ImGuiStyle& style) {
  const auto paint = [&](ImU32 ink, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImColor(ink);
  };
  paint(colour::canvas, {ImGuiCol_WindowBg, ImGuiCol_MenuBarBg});
  paint(colour::pane, {ImGuiCol_ChildBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
  paint(colour::field, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive,
                        ImGuiCol_Separator, ImGuiCol_TableHeaderBg});
  paint(colour::raised, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                         ImGuiCol_HeaderHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  paint(colour::chosen, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
                         ImGuiCol_SliderGrab, ImGuiCol_TextSelectedBg, ImGuiCol_PlotHistogram});
  paint(colour::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
  paint(colour::text, {ImGuiCol_Text});
  paint(colour::quiet, {ImGuiCol_TextDisabled});
  paint(colour::field, {ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  paint(IM_COL32(255, 255, 255, 6), {ImGuiCol_TableRowBgAlt});
  paint(IM_COL32(0, 0, 0, 140), {ImGuiCol_ModalWindowDimBg});
}

void set_style(float scale) {
  ImGuiStyle style;
  set_colours(style);
  style.WindowPadding = {12, 10};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {8, 6};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 10;
  style.SeparatorTextBorderSize = 1;
  style.SeparatorTextPadding = {0, 2};
  style.ScaleAllSizes(scale);
  style.FontSizeBase = font_size;
  style.FontScaleDpi = scale;
  ImGui::GetStyle() = style;

  ImPlotStyle& plots = ImPlot::GetStyle();
  plots.PlotPadding = ImVec2{2, 6} * scale;
  plots.LabelPadding = plots.LegendPadding = ImVec2{4, 3} * scale;
  plots.PlotMinSize = {0, 0};
  plots.PlotBorderSize = 0;
  plots.FitPadding = {0, 0.15F};
  plots.LineWeight = 1.25F * scale;
  plots.MarkerSize = 4 * scale;
  plots.MinorAlpha = 0;
  plots.Colors[ImPlotCol_FrameBg] = ImColor(0, 0, 0, 0);
  plots.Colors[ImPlotCol_PlotBg] = ImColor(colour::canvas);
  plots.Colors[ImPlotCol_AxisText] = ImColor(colour::quiet);
  plots.Colors[ImPlotCol_AxisGrid] = ImColor(colour::field);
  plots.Colors[ImPlotCol_LegendBorder] = ImColor(0, 0, 0, 0);
}

bool is_dialog_appearing() {
  constexpr int frames_to_take_the_focus = 2;
  const ImVector<ImGuiPopupData>& open = ImGui::GetCurrentContext()->OpenPopupStack;
  return !open.empty() && open.back().Window != nullptr &&
         (open.back().Window->Flags & ImGuiWindowFlags_Modal) != 0 &&
         ImGui::GetFrameCount() - open.back().OpenFrameCount < frames_to_take_the_focus;
}

bool is_number_typed_next() {
  for (const ImGuiInputEvent& event : ImGui::GetCurrentContext()->InputEventsQueue) {
    if (event.Type == ImGuiInputEventType_Key) continue;
    return event.Type == ImGuiInputEventType_Text &&
           std::u32string_view(U"0123456789.-").find(event.Text.Char) != std::u32string_view::npos;
  }
  return false;
}

}  // namespace

Toolkit::Toolkit() : outer_(ImGui::GetCurrentContext()), outer_plots_(ImPlot::GetCurrentContext()) {
  ImGui::SetCurrentContext(ImGui::CreateContext());
  ImPlot::SetCurrentContext(ImPlot::CreateContext());
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().ConfigInputTextCursorBlink = false;  // blinking would need frames
  ImGui::GetIO().ConfigDragClickToInputText = true;   // they look like any other field
  // In the order of Font. The number font has the marks and arrows that the others lack.
  for (const std::string_view file : {embedded::text_font(), embedded::strong_font()}) {
    add_font(file, false);
    add_font(embedded::number_font(), true);
  }
  add_font(embedded::number_font(), false);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  // At shutdown ImGui closes this library but keeps pointers into it, for the next Toolkit to call.
  dlopen("libOpenGL.so.0", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

Toolkit::~Toolkit() {
  ImGui_ImplOpenGL3_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
  ImGui::SetCurrentContext(outer_);
  ImPlot::SetCurrentContext(outer_plots_);
  if (outer_ != nullptr)
    ImGui_ImplOpenGL3_NewFrame();  // loads the functions that shutdown let go of
}

// A slider looks like a field, so a number that is typed with the pointer still on it is its new
// value.
bool Toolkit::open_slider_for_typing() {
  ImGuiContext& context = *ImGui::GetCurrentContext();
  // Only sliders and fields of text take the arrow keys while they are active.
  const bool is_sliding = (context.ActiveIdUsingNavDirMask & 1 << ImGuiDir_Left) != 0 &&
                          !context.PlatformImeData.WantTextInput;
  if (context.ActiveId != 0 || context.IO.MouseClicked[ImGuiMouseButton_Left])
    clicked_slider_ = is_sliding ? context.ActiveId : 0;
  if (context.ActiveId != 0 || clicked_slider_ == 0 || context.HoveredId != clicked_slider_ ||
      !is_number_typed_next())
    return false;
  context.NavNextActivateId = std::exchange(clicked_slider_, 0);
  context.NavNextActivateFlags = ImGuiActivateFlags_PreferInput;
  return true;
}

void Toolkit::begin_frame(float scale) {
  if (scale != scale_) set_style(scale);
  scale_ = scale;
  system_fonts_.fill_gaps();
  ImGui_ImplOpenGL3_NewFrame();
  // Keys wait until the field that they are meant for has the focus, or they would be hotkeys.
  ImVector<ImGuiInputEvent>& events = ImGui::GetCurrentContext()->InputEventsQueue;
  ImVector<ImGuiInputEvent> waiting;
  if (open_slider_for_typing() || is_dialog_appearing()) waiting.swap(events);
  ImGui::NewFrame();
  if (!waiting.empty()) waiting.swap(events);
}

void Toolkit::render(const std::function<void(ImDrawList&)>& retouch) {
  ImGui::Render();
  for (ImDrawList* list : ImGui::GetDrawData()->CmdLists) {
    if (retouch) retouch(*list);
  }
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

ImFont* font(Font which) {
  return ImGui::GetIO().Fonts->Fonts[static_cast<int>(which)];
}

float scaled(float length) {
  return std::round(length * ImGui::GetStyle().FontScaleDpi);
}

}  // namespace ks
