#include "app/session/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/export/benchmark_text.hpp"
#include "app/export/explanation_text.hpp"
#include "app/formats/decoding.hpp"
#include "app/options/command_words.hpp"
#include "app/stored/benchmark_files.hpp"
#include "app/stored/kernel_paths.hpp"
#include "app/stored/record_json.hpp"
#include "ui/look.hpp"

namespace ks {
namespace {

constexpr int upside_down = 4;  // as EXIF numbers orientations

Writer png_writer(Image picture, const std::string& record = {}) {
  return [shared = share(std::move(picture)), record](std::FILE* file) {
    write_png(file, *shared, record);
  };
}

std::ptrdiff_t index_of(const std::string& name, const std::vector<std::string>& names,
                        const std::string& what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw UsageError(no_such(what, name, names));
  return found - names.begin();
}

}  // namespace

Workbench::Workbench(const Choices& choices, const Options& options, bool has_user)
    : session_(choices, options, has_user), interface_(choices.machine, !options.no_interop) {
  interface_.follow(scene_);
  look_as_asked(options, *choices.shelf);
}

void Workbench::look_as_asked(const Options& options, const KernelShelf& shelf) {
  const Filter& filter = *scene_.chosen.filter;
  if (!options.against.empty()) {
    session_.apply(edit::ChooseAgainst{&shelf.variant_named(filter, options.against)});
    session_.apply(edit::ChooseView{"difference"});
  }
  if (!options.view.empty()) {
    index_of(options.view,
             view_and_map_names(filter, scene_.chosen.variant, scene_.chosen.steps.size()),
             filter.name + " view");
    session_.apply(edit::ChooseView{options.view});
  }
  if (!options.tab.empty())
    view_.show(
        static_cast<Tab>(index_of(options.tab, {tab_names.begin(), tab_names.end()}, "tab")));
  if (const int count = scene_.input.slice_count; options.slice) {
    if (*options.slice < 0 || *options.slice >= count)
      throw UsageError(fmt::format("--slice takes 0 to {}, not {}", count - 1, *options.slice));
    session_.apply(edit::GoToSlice{*options.slice});
  }
  if (!options.turn.empty()) view_.relief.turn_to(options.turn[0], options.turn[1]);
  if (!options.depth.empty()) view_.relief.has_true_depth = options.depth == "true";
  if (!options.listing.empty()) view_.listing = listing_named(options.listing);
  if (!options.baseline.empty())
    view_.baseline = shelf.variant_named(filter, options.baseline).name;
  if ((options.shows_both || !options.source.truth.empty()) && !scene_.chosen.finds_surface()) {
    throw UsageError(fmt::format("{} is for surfaces, and {} finds none",
                                 options.shows_both ? "--both" : "--truth", filter.name));
  }
  if (options.shows_both && !scene_.chosen.shows_companion) session_.apply(edit::ToggleCompanion{});
  session_.apply(edit::ChangePlan{
      {.cache = options.cache.empty() ? scene_.measurements.plan.cache : options.cache_wanted(),
       .budget_seconds = options.budget_seconds,
       .is_automatic = options.figure.empty()}});
  view_.invites = options.inputs.empty() && options.kernels.empty() && options.example.empty();
  view_.keeps_record = !options.no_record;
  if (options.example.empty()) return;
  std::vector<std::string> filters;
  for (const Example& example : all_examples()) filters.push_back(example.record.setup.filter);
  session_.apply(
      edit::OpenExample{&all_examples()[index_of(options.example, filters, "example of")]});
}

void Workbench::work(bool is_at_rest) {
  collect();
  session_.advance(view_, !interface_.bridge().has_interop(), is_at_rest);
}

Activity Workbench::activity() {
  if (scene_.input.is_playing || frames_until_screenshot_ > 0 ||
      session_.measurer().wants_display_times())
    return Activity::moving;
  if (!session_.is_settled() || !saving_.empty() ||
      (scene_.notice && scene_.notice->posted >= last_frame_))
    return Activity::working;
  // A message that is no error needs frames in order to go.
  return session_.live().repeats() || (scene_.notice && !scene_.notice->is_error) ? Activity::live
                                                                                  : Activity::still;
}

void Workbench::save(const std::string& what, const std::string& extension, Writer write,
                     const Path& folder) {
  const auto write_file = [=, writer = std::move(write), source = session_.source()] {
    Path place = real_path(!folder.empty() ? folder : ".");
    InputFiles read;
    read.add(*source);
    while (place.has_filename() && read.would_gain_slice(place / (what + extension)))
      place = place.parent_path();
    return write_new_file(place / ("kernelscope-" + what), extension, writer);
  };
  saving_.push_back(std::async(std::launch::async, write_file));
}

void Workbench::collect(Clock::duration patience) {
  session_.collect();
  std::erase_if(saving_, [&](std::future<Path>& saved) {
    if (saved.wait_for(patience) != std::future_status::ready) return false;
    try {
      messenger_.say("saved " + saved.get().string());
    } catch (const std::exception& error) {
      messenger_.warn(error.what());
    }
    return true;
  });
}

void Workbench::frame(const FrameTarget& target, bool is_at_rest) {
  const auto start = last_frame_ = Clock::now();
  collect();
  for (const Edit& edit : interface_.build_frame(scene_, target.scale)) apply(edit);
  session_.advance(view_, !interface_.bridge().has_interop(), is_at_rest);

  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  if (target.texture != nullptr) target.texture->bind();
  const bool is_saved = frames_until_screenshot_ == 1;
  if (!target.is_seen && !is_saved && !session_.measurer().wants_display_times())
    glEnable(GL_RASTERIZER_DISCARD);
  interface_.render();
  glDisable(GL_RASTERIZER_DISCARD);
  time_display(start);
  if (is_saved) save("window", ".png", with_record(screenshot_of(target.pixels)));
  if (frames_until_screenshot_ > 0) --frames_until_screenshot_;
}

void Workbench::time_display(Clock::time_point frame_start) {
  if (!session_.measurer().wants_display_times()) {
    meter_.reset();
    return;
  }
  try {
    DisplayMeter& meter =
        meter_ ? *meter_ : meter_.emplace(*scene_.chosen.machine, *scene_.chosen.task);
    if (const auto times = meter.take_sample(interface_.bridge(), frame_start))
      session_.measurer().finish_with(*times);
  } catch (const std::runtime_error& error) {
    session_.measurer().stop();
    messenger_.warn(std::string("cannot time the display: ") + error.what());
  }
}

void Workbench::apply(const Edit& edit) {
  std::visit([this](const auto& change) { carry_out(change); }, edit);
}

void Workbench::carry_out(edit::SaveWindow /*what*/) {
  // The next frame has neither the menu that asked for it nor the last one's message.
  session_.apply(edit::DismissNotice{});
  frames_until_screenshot_ = 2;
}

void Workbench::carry_out(const edit::CopyCommand& what) {
  const std::string command = shell_line(apply_words(session_.exporter().job_for(what.to)));
  copy(command, command);
}

void Workbench::carry_out(edit::ResetEverything /*what*/) {
  session_.apply(edit::ResetEverything{});
  // Nobody expects a reset to start putting files' names into screenshots.
  view_ = {.keeps_record = view_.keeps_record, .canvas = view_.canvas};
  messenger_.say("The layout and every filter are back at their defaults.");
}

void Workbench::close() {
  collect(std::chrono::minutes(1));
  if (session_.exporter().is_busy())
    messenger_.say("The export was stopped. It has left no file, and changed none.");
}

Writer Workbench::with_record(Image picture) {
  return png_writer(
      std::move(picture),
      view_.keeps_record ? record_json(record_of(scene_, *session_.source(), view_)) : "");
}

Image Workbench::figure(const FigureOptions& options) {
  return upright(interface_.figure(scene_, options), upside_down);
}

void Workbench::carry_out(const edit::SaveFigure& what) {
  try {
    save("figure", ".png", with_record(figure(what.figure)), what.folder);
  } catch (const Refusal& refusal) {
    messenger_.warn(refusal.what());
  }
}

void Workbench::copy(const std::string& text, const std::string& what) {
  ImGui::SetClipboardText(text.c_str());
  messenger_.say("copied " + what);
}

void Workbench::carry_out(edit::CopyExplanation /*what*/) {
  const Explained& explained = scene_.explained;
  if (!explained.chosen) return;
  std::vector explanations{explained.chosen.get()};
  if (explained.baseline) explanations.push_back(explained.baseline.get());
  copy(explanations_report(explanations, true), "the explanation as Markdown");
}

void Workbench::carry_out(const edit::SaveBenchmarks& what) {
  using Format = edit::SaveBenchmarks::Format;
  const Benchmarks benchmarks = without_folders(what.benchmarks, scene_.kernels.files);
  if (what.format == Format::markdown) {
    const bool with_facts = view_.tab == Tab::end_to_end || view_.tab == Tab::kernels;
    copy(benchmarks_report(benchmarks, {view_.baseline, with_facts, true}),
         "the results as Markdown");
    return;
  }
  const bool is_json = what.format == Format::json;
  const std::string text = is_json ? benchmarks_json(benchmarks) : benchmarks_csv(benchmarks);
  save("race", is_json ? ".json" : ".csv", [text](std::FILE* file) { write_all(file, text); });
}

void Workbench::carry_out(edit::SaveOutput /*what*/) {
  if (!scene_.live.is_current) {
    messenger_.warn("There is no output to save yet.");
  } else if (scene_.live.diagnosis->is_stopped) {
    messenger_.warn("There is no output to save: the simulator stopped the kernel.");
  } else if (scene_.live.result->task().kind == OutputKind::series) {
    save("output", ".csv", [series = scene_.live.result->output](std::FILE* file) {
      const auto produce = [&](int) { return series->copy(); };
      write_csv(file, {.kind = OutputKind::series, .layout = series->layout(), .produce = produce});
    });
  } else {
    try {
      save("output", ".png", png_writer(interface_.output_picture(scene_)));
    } catch (const Refusal& refusal) {
      messenger_.warn(std::string("cannot save the output: ") + refusal.what());
    }
  }
}

Image screenshot_of(Size pixels) {
  return upright(read_pixels(pixels), upside_down);
}

std::optional<Size> interface_size(const Options& options) {
  if (options.size.empty()) return std::nullopt;
  const Size size = parse_size(options.size).value_or(Size{});
  if (size.width < smallest_picture.width || size.height < smallest_picture.height ||
      std::max(size.width, size.height) > largest_picture_side) {
    throw UsageError(fmt::format("--size takes WxH from {0} to {1}x{1}, not '{2}'",
                                 size_text(smallest_picture), largest_picture_side, options.size));
  }
  return size;
}

}  // namespace ks
