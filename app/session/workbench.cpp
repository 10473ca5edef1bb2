#include "app/session/workbench.hpp"

#include <algorithm>
#include <format>

#include "app/commands/command_words.hpp"
#include "app/io/decoding.hpp"
#include "app/io/race_files.hpp"

namespace ks {
namespace {

Writer png_writer(Image picture) {
  return [shared = share(std::move(picture))](std::FILE* file) { write_png(file, *shared); };
}

std::ptrdiff_t index_of(const std::string& name, const std::vector<std::string>& names,
                        const std::string& what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw UsageError(std::format("there is no {} '{}': choose {}", what, name, one_of(names)));
  return found - names.begin();
}

}  // namespace

Workbench::Workbench(const Choices& choices, const Options& options)
    : session_(choices), interface_(choices.machine, !options.no_interop) {
  look_as_asked(options, *choices.shelf);
}

void Workbench::look_as_asked(const Options& options, const KernelShelf& shelf) {
  const Filter& filter = *session_.scene().filter;
  if (!options.against.empty()) {
    session_.apply(edit::ChooseAgainst{&shelf.variant_named(filter, options.against)});
    session_.apply(edit::ChooseView{"difference"});
  }
  if (!options.view.empty()) {
    index_of(options.view, view_names(filter), filter.name + " view");
    session_.apply(edit::ChooseView{options.view});
  }
  if (!options.tab.empty())
    interface_.view().tab =
        static_cast<Tab>(index_of(options.tab, {tab_names.begin(), tab_names.end()}, "tab"));
  if (!options.baseline.empty())
    interface_.view().baseline = shelf.variant_named(filter, options.baseline).name;
  if ((options.shows_both || !options.source.truth.empty()) && !session_.scene().finds_surface()) {
    throw UsageError(std::format("{} is for surfaces, and {} finds none",
                                 options.shows_both ? "--both" : "--truth", filter.name));
  }
  if (options.shows_both) session_.apply(edit::ToggleCompanion{});
  session_.apply(edit::ChangePlan{
      {.cache = options.cache_wanted(), .budget_seconds = options.budget_seconds}});
}

void Workbench::advance() {
  const ViewState& view = interface_.view();
  session_.advance({.host_copies = !interface_.bridge().has_interop(),
                    .height_map = view.shows_plots && view.tab == Tab::height_map});
}

void Workbench::frame(Size pixels, float scale, const RenderTarget* target) {
  const auto start = Clock::now();
  session_.collect();
  report_saved_files();
  for (const Edit& edit : interface_.build_frame(session_.scene(), scale)) apply(edit);
  advance();

  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  if (target != nullptr) target->bind();
  Interface::render();
  time_display(start);
  if (frames_until_screenshot_ == 1) save("window", ".png", png_writer(screenshot_of(pixels)));
  frames_until_screenshot_ = std::max(frames_until_screenshot_ - 1, 0);
}

void Workbench::time_display(Clock::time_point frame_start) {
  const Scene& scene = session_.scene();
  if (!session_.measurer().wants_display_times()) {
    meter_.reset();
    return;
  }
  try {
    DisplayMeter& meter = meter_ ? *meter_ : meter_.emplace(*scene.machine, *scene.task);
    if (const auto times = meter.take_sample(interface_.bridge(), frame_start))
      session_.measurer().finish_with(*times);
  } catch (const std::runtime_error& error) {
    session_.measurer().stop();
    session_.notify(std::string("cannot time the display: ") + error.what(), true);
  }
}

void Workbench::apply(const Edit& edit) {
  std::visit(
      [this]<class Kind>(const Kind& change) {
        if constexpr (std::is_same_v<Kind, edit::Quit>) {
          wants_to_quit_ = true;
        } else if constexpr (std::is_same_v<Kind, edit::SaveWindow>) {
          // The next frame has neither the menu that asked for it nor the last one's message.
          session_.apply(edit::DismissNotice{});
          frames_until_screenshot_ = 2;
        } else if constexpr (std::is_same_v<Kind, edit::SaveOutput>) {
          save_output();
        } else if constexpr (std::is_same_v<Kind, edit::SaveRaces>) {
          save_races(change);
        } else if constexpr (std::is_same_v<Kind, edit::CopyCommand>) {
          const std::string command = shell_line(apply_words(session_.export_job(change.to)));
          copy(command, command);
        } else if constexpr (std::is_same_v<Kind, edit::CopyText>) {
          copy(change.text, change.text);
        } else {
          session_.apply(change);
        }
      },
      edit);
}

void Workbench::copy(const std::string& text, const std::string& what) {
  ImGui::SetClipboardText(text.c_str());
  session_.notify("copied " + what, false);
}

void Workbench::save_races(const edit::SaveRaces& what) {
  using Format = edit::SaveRaces::Format;
  if (what.format == Format::markdown) {
    const ViewState& view = interface_.view();
    const bool with_facts = view.tab == Tab::end_to_end || view.tab == Tab::kernels;
    copy(races_report(what.races, {view.baseline, with_facts, true}), "the results as Markdown");
    return;
  }
  const bool is_json = what.format == Format::json;
  save("race", is_json ? ".json" : ".csv",
       [text = is_json ? races_json(what.races) : races_csv(what.races)](std::FILE* file) {
         write_all(file, text);
       });
}

void Workbench::save_output() {
  const Scene& scene = session_.scene();
  if (!scene.result_is_current()) {
    session_.notify("There is no output to save yet.", true);
  } else if (scene.input->is_series()) {
    save("output", ".csv", [series = scene.result->output](std::FILE* file) {
      write_csv(file, {.kind = OutputKind::series, .layout = series->layout(), .produce = [&](int) {
                         return series->copy();
                       }});
    });
  } else {
    try {
      save("output", ".png", png_writer(interface_.output_picture(scene)));
    } catch (const Refusal& refusal) {
      session_.notify(std::string("cannot save the output: ") + refusal.what(), true);
    }
  }
}

void Workbench::save(std::string_view what, std::string_view extension, Writer write) {
  saving_.push_back(std::async(std::launch::async, [what, extension, writer = std::move(write)] {
    return write_new_file(std::filesystem::absolute(std::format("kernelscope-{}", what)), extension,
                          writer);
  }));
}

void Workbench::report_saved_files() {
  std::erase_if(saving_, [this](std::future<Path>& saved) {
    if (saved.wait_for(Clock::duration::zero()) != std::future_status::ready) return false;
    try {
      session_.notify("saved " + saved.get().string(), false);
    } catch (const std::exception& error) {
      session_.notify(error.what(), true);
    }
    return true;
  });
}

Image screenshot_of(Size pixels) {
  constexpr int upside_down = 4;
  return upright(read_pixels(pixels), upside_down);
}

std::optional<Size> interface_size(const Options& options) {
  if (options.size.empty()) return std::nullopt;
  const Size size = parse_size(options.size).value_or(Size{});
  if (size.width < 320 || size.height < 200 || size.width > 8192 || size.height > 8192) {
    throw UsageError(
        std::format("--size takes WxH from 320x200 to 8192x8192, not '{}'", options.size));
  }
  return size;
}

}  // namespace ks
