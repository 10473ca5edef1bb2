#include "app/session/workbench.hpp"

#include <algorithm>
#include <format>

#include "app/io/decoding.hpp"

namespace ks {
namespace {

Writer png_writer(Image picture) {
  return [shared = share(std::move(picture))](std::FILE* file) { write_png(file, *shared); };
}

}  // namespace

Workbench::Workbench(const Choices& choices, const Options& options)
    : session_(choices, options.source), interface_(choices.machine, !options.no_interop) {
  if (options.view.empty()) return;
  const std::vector<std::string> views = view_names(*choices.filter);
  if (std::ranges::count(views, options.view) == 0) {
    throw UsageError(std::format("there is no {} view '{}': choose {}", choices.filter->name,
                                 options.view, one_of(views)));
  }
  session_.apply(edit::ChooseView{options.view});
}

void Workbench::frame(Size pixels, float scale, const RenderTarget* target) {
  session_.collect();
  report_saved_files();
  for (const Edit& edit : interface_.build_frame(session_.scene(), scale)) apply(edit);
  session_.advance(!interface_.bridge().has_interop());

  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  if (target != nullptr) target->bind();
  Interface::render();
  if (frames_until_screenshot_ == 1) save("window", ".png", png_writer(screenshot_of(pixels)));
  frames_until_screenshot_ = std::max(frames_until_screenshot_ - 1, 0);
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
        } else {
          session_.apply(change);
        }
      },
      edit);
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
