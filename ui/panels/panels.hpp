#pragma once

#include "ui/panels/frame.hpp"
#include "ui/style/widgets.hpp"

// Each panel draws at the next item's place in the current window, or over the canvas.
namespace ks {

// parameters.cpp
// A filter's settings, or a step's, with the image that they act on.
struct EditedSettings {
  const Settings& settings;
  const Settings& resolved;  // with `auto` as a number, once that is known
  const Input& input;
  std::optional<Range> levels;  // that a threshold cuts, if they are not the input's samples
};
// The new value, if the user has changed it.
std::optional<Value> edit_param(const Param& param, const EditedSettings& edited);
// A small button that ends a field's line.
bool word_button(const std::string& word, bool is_lit);

// controls.cpp, steps.cpp, toolbar.cpp and messages.cpp
void draw_steps_before(const Frame& frame);
void draw_controls(const Frame& frame);
// The variant's idea, and the reason if it cannot be chosen.
std::string with_obstacle(const std::string& idea, const std::string& obstacle);
void draw_toolbar(const Frame& frame);
// The buttons that open and close the pane under the image, at the right of the current line.
void draw_tab_strip(const Frame& frame);
// The first line of that pane, where it holds timings.
void draw_tab_head(const Frame& frame);
void draw_status(const Frame& frame);
void draw_invitation(const Frame& frame);
void draw_example_items(const Frame& frame);
// The text of the example that is open.
void draw_guide(const Frame& frame);
void draw_notice(const Frame& frame, const Notice& notice);

// canvas.cpp, and what overlay.cpp and cost_marks.cpp draw over it
void draw_canvas(const Frame& frame);
// The output and its overlay at the image's own size.
Image paint_output(const Frame& frame);
// Around a square of pixels.
void outline_pixels(const ViewState& view, Pixel centre, int radius, ImU32 ink);
// One line: what ran, how long it took and whether it was right. Returns what else there is to say.
std::string draw_run_summary(const Frame& frame);
void draw_legend(const Frame& frame, const std::string& details = {});
// The key to a map of cost and, once pixels are large enough, the borders of blocks and warps.
void draw_map_marks(const Frame& frame);
// The pixels that the pinned pixel's thread and its warp read, and their sectors.
void draw_story_marks(const Frame& frame);

// correcting.cpp
void draw_correcting_tools(const Frame& frame);
void toggle_left_out(const Frame& frame);
// For just after the canvas's own button.
void correct_with_pointer(const Frame& frame);
void draw_correction_marks(const Frame& frame);

// region.cpp
// The part of the image between where the left button went down and where the pointer is.
std::optional<Rectangle> dragged_rectangle(const Frame& frame, const Image& image);
void toggle_region(const Frame& frame);
// For just after the canvas's own button.
void choose_region_with_pointer(const Frame& frame);
// In a plot of so many values, the region is what is in sight.
void choose_region_in_sight(const Frame& frame, const Range& indices, int length);
void draw_region_figures(const Frame& frame, ImVec2 corner);

// matches.cpp: of the pixel in focus, as a table, over the canvas, and into an RGB picture
void draw_match_list(const Frame& frame);
void draw_match_lines(const Frame& frame);
void paint_matches(const Frame& frame, Image& picture);

// difference.cpp
// Turns to the difference view, and wants a jump.
void jump_to_next_difference(const Frame& frame, Direction direction);
// Moves the focus, if a jump is wanted and the differences are known.
void jump_to_difference(const Frame& frame);
// The other variant, the count, the buttons that jump, and both values at the focus.
void draw_difference_bar(const Frame& frame);
void draw_difference_marks(const Frame& frame, const Difference& difference);
void draw_series_difference(const Frame& frame, const Difference& difference);

// cursor_plots.cpp and height_map.cpp
// Whichever plot or table describes the pixel under the cursor.
void draw_at_cursor(const Frame& frame);
// a, b and c of a min-plus convolution, with the pair that wins at the cursor.
void draw_convolution(const Frame& frame);
void draw_list_plot(const Frame& frame);
void draw_height_map(const Frame& frame, bool is_3d);
// The whole room, or as much of it as the true aspect allows.
Box map_box(const Frame& frame, Box room);
// A map of the first so many slices, with the one on display.
void draw_map_picture(const Frame& frame, const GlTexture& texture, const Box& box, int slices);
void draw_map_scale(const Frame& frame, const Box& box);
enum class Grows : std::uint8_t { downwards, upwards };
void draw_colour_bar(const SurfaceStatistics& rows, double unit, Grows grows, const Box& box);
// thickness.cpp
void draw_thickness(const Frame& frame);

// timings.cpp, results.cpp, blocks.cpp and sweep.cpp
void draw_timings(const Frame& frame);
void draw_timings_chart(const Frame& frame);
void measure_button(const Frame& frame, const std::string& label, const edit::Measure& what,
                    float width = 0);
// Says that the benchmarks are a recording, out of date or stopped early, if they are.
void draw_provenance(const Frame& frame, const Shown& shown);
void draw_results(const Frame& frame);
void draw_end_to_end(const Frame& frame);
void draw_kernels(const Frame& frame);
void draw_blocks(const Frame& frame);
void draw_sweep(const Frame& frame);

// source.cpp, code_view.cpp and limits.cpp
void draw_source(const Frame& frame);
// For a figure.
void draw_findings_beside_limits(const Frame& frame);
using LineMarks = std::map<SourceLine, ImU32>;
struct CodeFile {
  std::string path;
  std::string_view text;
  bool is_on_disk = false;                 // so an editor can open it
  const cost::Profile* profile = nullptr;  // for the margin
  LineMarks marks;
};
void draw_code(const Frame& frame, const CodeFile& file);
void draw_listing(const Frame& frame, const cost::Profile& profile);
// Of the chosen variant, and of anything else that has a profile.
void draw_limits(const Frame& frame);
void draw_limits_of(const cost::Profile& profile);
// A variant, or a launch of a whole program.
struct ExplainedCode {
  const cost::Profile* profile = nullptr;
  std::vector<Finding> findings;
  std::function<std::string_view(const std::string& file)> text_of;  // empty for an unknown file
  std::vector<std::string> own_files;                                // the user's, on disk
  bool has_sass = true;
  std::function<void()> draw_findings;
  std::function<void()> draw_limits;
};
// The tabs, what the open one shows, and the source under that.
void draw_explained_code(const Frame& frame, const ExplainedCode& code);

// findings.cpp and request_picture.cpp
// The wrong ones, from the live run if it has any, and then the slow ones.
std::vector<Finding> findings_on_display(const Frame& frame);
void draw_findings(const Frame& frame);
ImU32 colour_of(const Finding& finding);
// A tinted plate. What `draw` adds may start on the line of the title.
void draw_card(const std::string& title, ImU32 ink, const std::function<void()>& draw);
// `profile` may be null. The finding's pixel, if it has one, is of the chosen variant's output.
void draw_finding_card(const Frame& frame, const Finding& finding, const cost::Profile* profile);
void draw_diagnostics(const Frame& frame, const Diagnostics& diagnostics);
// Of a bank conflict or an uncoalesced access; nothing for other kinds.
void draw_request(const WarpRequest& request, Finding::Kind kind);
// Pins the pixel that a finding spoils, and zooms in on it. Asked again, it goes to the next one's.
void go_to_spoiled_pixel(const Frame& frame);
// "pixel (3, 5)", "column 3" or "value 3"
std::string output_label(const std::array<int, 2>& place, const Chosen& chosen);

// launch_list.cpp and launch_arrays.cpp: a whole program
// One line, with the button that runs it.
void draw_program_offer(const Frame& frame);
void draw_launch_list(const Frame& frame);
void draw_launch_arrays(const Frame& frame);
void draw_program_output(const Frame& frame);
void draw_launch_source(const Frame& frame);

// figure.cpp: the image or one plot alone, for a paper or a post
// What has to be done before there is such a figure, or nothing.
std::string why_no_figure(const Frame& frame, Subject subject);
std::string usual_caption(const Frame& frame, Subject subject);
// Changes nothing of the window. Throws Refusal. The first row is the lowest, as OpenGL has it.
Image draw_figure(const Frame& window, const FigureOptions& figure);

}  // namespace ks
