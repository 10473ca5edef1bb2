#include "tests/support/fixtures.hpp"

#include "app/sources/source.hpp"

namespace ks::test {

const Machine& machine() {
  static const Machine found = find_card(0);
  return found;
}

DeviceChoice device_choice() {
  return {!machine().card && std::getenv("KERNELSCOPE_REQUIRE_GPU") == nullptr};
}

Request placed(const Request& request) {
  return request.simulation
             ? request
             : device_choice().request(request.task, *request.variant, request.block);
}

SharedImage image_of(SampleType type, int width, const Values& samples, int channels) {
  const int row_samples = width * channels;
  Image image({type, width, static_cast<int>(samples.size()) / row_samples, channels});
  with_any_type(type, [&]<class T>(T) {
    const Plane<T> plane = image.plane<T>();
    for (int i = 0; const double value : samples) {
      plane(i % row_samples, i / row_samples) = static_cast<T>(value);
      ++i;
    }
  });
  return share(std::move(image));
}

SharedInput input_of(SampleType type, int width, const Values& samples, int channels) {
  return image_input("test", image_of(type, width, samples, channels));
}

SharedInput series_of(SampleType type, const Values& a, const Values& b) {
  return series_input("a and b", image_of(type, static_cast<int>(a.size()), a),
                      image_of(type, static_cast<int>(b.size()), b));
}

SharedInput sample(const std::string& name) {
  return Source({name}).load();
}

Values values_of(const Image& image) {
  Values values;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (int c = 0; c < image.channels(); ++c) values.push_back(image.value(x, y, c));
    }
  }
  return values;
}

SharedTask task_of(const std::string& filter_name, SharedInput input,
                   const Assignments& assignments) {
  const Filter& filter = filter_named(filter_name);
  Settings settings(filter.params);
  for (const auto& [key, text] : assignments)
    settings.set(key, parse_value(filter.param(key), text));
  return plan_task(filter, std::move(input), settings);
}

Request request_of(const SharedTask& task, const std::string& variant_name) {
  const Variant& variant = task->filter->variant(variant_name);
  return {task, &variant, variant.blocks.preferred};
}

Image output_of(const SharedTask& task, const std::string& variant) {
  Progress progress;
  return compute(machine(), placed(request_of(task, variant)), progress);
}

Values reference_values(const std::string& filter, SharedInput input,
                        const Assignments& assignments) {
  return values_of(output_of(task_of(filter, std::move(input), assignments)));
}

Verdict verdict_of(const Request& request, const Image& reference) {
  Progress progress;
  Run run(machine(), placed(request));
  return check_runs(run, reference, 1, progress).verdict;
}

}  // namespace ks::test
