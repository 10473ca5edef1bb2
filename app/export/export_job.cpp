#include "app/export/export_job.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "app/export/export.hpp"
#include "app/export/height_map.hpp"
#include "app/export/height_picture.hpp"
#include "app/export/view_picture.hpp"
#include "app/sources/task_stream.hpp"
#include "app/sources/truth.hpp"
#include "gpu/measure/screening.hpp"

namespace ks {
namespace {

// What the user should know about the slices, in a few lines however many there are.
class SliceNotes {
 public:
  explicit SliceNotes(const ExportJob& job) : job_(job), lines_(job.source->notes()) {}

  void add(const Task& task) {
    const Input& input = *task.input;
    if (!input.reading.empty()) lines_.push_back(input.reading);
    if (!input.note.empty() && !std::exchange(has_noted_loss_, true))
      lines_.push_back(input.name + ": " + input.note);

    // The number that `auto` stood for is always shown.
    const Param* threshold = task.filter->threshold();
    if (threshold == nullptr || !job_.settings.is(threshold->key, "auto")) return;
    const double level = task.settings.number(threshold->key);
    const SampleType type = task.operand->type();
    const int count = job_.source->slice_count();
    if (count <= most_listed) {
      lines_.push_back(std::format("{}: threshold {} (auto)", input.name, level_text(level, type)));
      return;
    }
    least_ = std::fmin(least_, level);
    greatest_ = std::fmax(greatest_, level);
    if (++seen_ < count) return;
    lines_.push_back(std::format("{} slices: threshold {} to {} (auto, for each slice)", count,
                                 level_text(least_, type), level_text(greatest_, type)));
  }

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  static constexpr int most_listed = 10;

  const ExportJob& job_;
  std::vector<std::string> lines_;
  bool has_noted_loss_ = false;
  int seen_ = 0;
  double least_ = std::numeric_limits<double>::quiet_NaN();
  double greatest_ = least_;
};

// What the simulator says of the slices, with each mistake told once.
class SimulatorNotes {
 public:
  explicit SimulatorNotes(const ExportJob& job) : job_(job) {}

  void add(const Run& run) {
    if (run.inspection() && job_.on_printed) job_.on_printed(run.inspection()->printed);
    if (run.screening() && note_.empty()) note_ = run.screening()->note;
    for (const Finding& finding : run.findings()) {
      const auto is_same = [&](const Finding& told) {
        return told.kind == finding.kind && told.place == finding.place;
      };
      if (std::ranges::none_of(findings_, is_same)) findings_.push_back(finding);
    }
  }

  void append_to(std::vector<std::string>& notes) const {
    if (!note_.empty()) notes.push_back(note_);
    std::ranges::transform(findings_, std::back_inserter(notes), finding_text);
  }

 private:
  const ExportJob& job_;
  std::string note_;
  std::vector<Finding> findings_;
};

void require_png(const Path& picture) {
  if (lower_case(picture.extension().string()) == ".png") return;
  throw UsageError(
      std::format("cannot write a picture to {}: the name must end in .png", picture.string()));
}

void check_destinations(const ExportJob& job) {
  require_suitable_flags(job);
  for (const Path& destination : {job.output, job.picture, job.height_map}) {
    if (destination.empty()) continue;
    job.source->require_not_an_input(destination);
    require_writable(destination);
  }
  if (!job.height_map.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(job.height_map)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(job.output)))
    throw UsageError("--height-map and --output name the same file");
  if (job.view.empty()) return;
  require_png(job.output);
  if (job.source->is_series())
    throw UsageError("--view pictures an image: screenshot --figure image plots two series");
  if (job.source->slice_count() > 1) {
    throw UsageError(
        std::format("--view pictures one image, not a stack of {}", job.source->slice_count()));
  }
}

// In its own range, whatever its size and type.
Image picture_of_array(const Image& array, Progress& progress) {
  Image values = is_pixel_type(array.type()) ? array.copy() : converted(array, SampleType::f32);
  const Extent extent = extent_of(values);
  const Input input{.stored = share(std::move(values)), .extent = extent};
  return view_picture(
      "input", {std::make_shared<const Task>(Task{.input = std::make_shared<const Input>(input)})},
      progress);
}

// The same outputs as f32, with the expected one equal to the output wherever the leniency allows.
ViewSubject comparable(ViewSubject subject, const Leniency& leniency) {
  Task task = *subject.task;
  if (task.kind != OutputKind::image || (is_pixel_type(task.output.type) && leniency == Leniency{}))
    return subject;
  Image expected = subject.output->copy();
  const std::size_t pixel = size_of(task.output.type) * task.output.channels;
  for_each_difference(
      task, *subject.expected, *subject.output,
      [&](Place place, double) {
        std::ranges::copy(subject.expected->row(place.y).subspan(place.x * pixel, pixel),
                          &expected.row(place.y)[place.x * pixel]);
      },
      leniency);
  if (!is_pixel_type(task.output.type)) {
    expected = converted(expected, task.output.type = SampleType::f32);
    subject.output = share(converted(*subject.output, SampleType::f32));
  }
  return {std::make_shared<const Task>(task), subject.output, share(std::move(expected))};
}

Image picture_for(const ExportJob& job, ViewSubject subject, const Machine& machine,
                  Progress& progress) {
  const Task& task = *subject.task;
  const Request request = job.venue.request(subject.task, *job.variant, job.block);
  if (const ExtraView* buffer = job.variant->buffer_view(job.view))
    return picture_of_array(compute_buffer(machine, request, *buffer, progress), progress);
  if (job.view != "input" && task.kind == OutputKind::series)
    throw UsageError("--view pictures an image: screenshot --figure image plots this output");
  if (job.against != nullptr) {
    subject.expected = share(compute(
        machine, job.venue.request(subject.task, *job.against, job.against->blocks.preferred),
        progress));
    return view_picture(
        job.view, comparable(subject, request.leniency().with(job.against->leniency)), progress);
  }
  const Layout& input = task.input->stored->layout();
  const bool is_alike = task.output.type == input.type && task.output.width == input.width &&
                        task.output.height == input.height;
  if (task.kind != OutputKind::image || is_alike || job.view == "input")
    return view_picture(job.view, subject, progress);
  if (job.view == "split")
    throw UsageError("the view split needs an output of the input's size and type");
  return picture_of_array(*subject.output, progress);
}

void write_view(const ExportJob& job, const ViewSubject& subject, const Machine& machine,
                Progress& progress) {
  const std::optional<cost::Map> map = cost::map_named(job.view);
  const Image picture =
      map ? map_picture(*map, machine, job.venue.request(subject.task, *job.variant, job.block),
                        progress)
          : picture_for(job, subject, machine, progress);
  replace_file(job.output, [&](std::FILE* file) { write_png(file, picture); });
}

// The picture has no colour bar, so this is its key.
std::string picture_key(const ExportJob& job, const SurfaceStatistics& range,
                        const std::optional<Spacing>& spacing) {
  if (range.gap_share == 1)
    return job.picture.string() + ": all white, since every column is a gap";
  const auto depth = [&](double row) {
    return std::format("row {}{}", row,
                       spacing ? std::format(" ({:.6g} µm)", row * spacing->row) : "");
  };
  return std::format("{}: violet is {}, yellow {}, and white a gap", job.picture.string(),
                     depth(range.least), depth(std::max(range.greatest, range.least + 1)));
}

std::optional<Spacing> in_tissue(std::optional<Spacing> spacing, const ExportJob& job) {
  if (spacing) spacing->row /= job.refractive_index;
  return spacing;
}

// A height map is no use without µm, so it takes the file's spacing unasked.
std::optional<Spacing> height_map_spacing(const ExportJob& job) {
  const Source& source = *job.source;
  const std::optional<Spacing> spacing =
      source.options().spacing ? source.options().spacing : source.file_spacing();
  if (!spacing && !job.height_map.empty())
    throw Refusal(
        std::format("--height-map is in µm, and {} gives no spacing: say --spacing X,Y[,Z]",
                    source.inputs()[0]));
  if (!source.options().spacing && job.height_map.empty() && job.refractive_index != 1)
    throw UsageError(
        "--refractive-index divides depths in µm, which need --spacing or --height-map");
  return in_tissue(spacing, job);
}

void require_surface(const ExportJob& job, OutputKind kind, bool has_truth) {
  const char* flag = !job.picture.empty()        ? "--picture"
                     : !job.height_map.empty()   ? "--height-map"
                     : job.refractive_index != 1 ? "--refractive-index"
                     : has_truth                 ? "--truth"
                                                 : nullptr;
  if (flag != nullptr && kind != OutputKind::rows)
    throw UsageError(std::format("{} is for surfaces, and {} finds none", flag, job.filter->name));
}

std::vector<std::string> slice_files(const ExportJob& job, OutputKind kind) {
  if (!job.names_files) return {};
  if (kind != OutputKind::rows && kind != OutputKind::matches)
    throw UsageError(
        std::format("--file-names is for tables of surfaces or matches, and {} gives neither",
                    job.filter->name));
  std::vector<std::string> files(job.source->slice_count());
  for (int slice = 0; std::string& file : files) file = job.source->slice_file(slice++);
  return files;
}

}  // namespace

void require_suitable_flags(const ExportJob& job) {
  if (!job.picture.empty()) require_png(job.picture);
  if (!job.height_map.empty()) require_height_map_format(job.height_map);
  if (job.names_files && lower_case(job.output.extension().string()) != ".csv")
    throw UsageError("--file-names adds a column to a CSV, so the output must be one");
}

ExportReport run_export(const ExportJob& job, const Machine& machine, Progress& progress) {
  check_destinations(job);
  const SourceOptions& options = job.source->options();
  const int count = job.source->slice_count();
  TaskStream tasks(*job.source, *job.filter, job.settings);
  const Layout image = tasks.first().input->grey->layout();
  Outputs outputs{tasks.first().kind,
                  tasks.first().output,
                  count,
                  job.source->is_stack(),
                  {},
                  in_tissue(options.spacing, job),
                  slice_files(job, tasks.first().kind)};

  std::optional<Image> rows;
  std::optional<Image> truth;
  const bool has_truth = job.scores_truth && !options.truth.empty();
  require_surface(job, outputs.kind, has_truth);
  const std::optional<Spacing> map_spacing = height_map_spacing(job);
  if (outputs.kind == OutputKind::rows) rows.emplace(Layout{SampleType::i32, image.width, count});
  if (has_truth)
    truth = read_truth(options.truth, image.width, count, image.height, options.decimal_comma);

  SliceNotes notes(job);
  SimulatorNotes simulator_notes(job);
  SharedTask task;
  outputs.produce = [&](int slice) {
    progress.check();
    task.reset();  // before the next slice is loaded
    task = tasks.next();
    notes.add(*task);
    Progress of_slice(&progress);
    Image output = compute(machine, job.venue.request(task, *job.variant, job.block),
                           count == 1 ? progress : of_slice,
                           [&](const Run& run) { simulator_notes.add(run); });
    if (rows) std::ranges::copy(output.row(0), rows->row(slice).begin());
    progress.enter_stage(slice, count);
    progress.report(1);
    return output;
  };
  if (!job.view.empty()) {
    const SharedImage output = share(outputs.produce(0));
    write_view(job, {task, output, nullptr, truth ? &*truth : nullptr}, machine, progress);
  } else if (!job.output.empty()) {
    export_outputs(job.output, outputs);
  } else {
    for (int slice = 0; slice < count; ++slice) outputs.produce(slice);
  }
  if (!job.picture.empty()) {
    replace_file(job.picture,
                 [&](std::FILE* file) { write_png(file, height_picture(*rows, options.spacing)); });
  }
  if (!job.height_map.empty())
    write_height_map(job.height_map, *rows, map_spacing->row, outputs.is_stack);

  ExportReport report{.notes = notes.lines(), .spacing = outputs.spacing};
  if (rows) report.surface = surface_statistics(*rows);
  if (job.variant->pitfall) {
    report.notes.insert(report.notes.begin(),
                        job.variant->name + " is a pitfall: its result is wrong on purpose");
  }
  if (!job.picture.empty())
    report.notes.push_back(picture_key(job, *report.surface, report.spacing));
  simulator_notes.append_to(report.notes);
  if (truth) report.errors = surface_errors(*rows, *truth, image.height);
  return report;
}

std::string errors_text(const SurfaceErrors& errors, const std::optional<Spacing>& spacing) {
  const auto line = [&](std::string_view name, double rows) {
    return std::format("{} error: {:.3f} rows{}\n", name, rows,
                       spacing ? std::format(", {:.3f} µm", rows * spacing->row) : "");
  };
  return line("mean", errors.mean) + line("95th percentile", errors.percentile_95) +
         line("largest", errors.largest) +
         std::format("labelled columns: {}, of which gaps: {}\n", errors.labelled, errors.gaps);
}

}  // namespace ks
