#include "tests/fuzz/parsers.hpp"

#include <sys/mman.h>

#include <format>
#include <map>

#include "app/formats/formats.hpp"
#include "app/stored/preferences.hpp"
#include "app/stored/race_files.hpp"
#include "app/stored/record_json.hpp"
#include "gpu/device/device_image.hpp"
#include "gpu/device/module.hpp"
#include "gpu/explain/inspection.hpp"
#include "gpu/sim/simulator.hpp"
#include "gpu/user/contract.hpp"

namespace ks::test {
namespace {

InputFile file_of(std::string_view bytes) {
  const File file(fdopen(memfd_create("fuzz", 0), "w"), std::fclose);
  write_all(file.get(), bytes);
  std::fflush(file.get());
  return InputFile(std::format("/proc/self/fd/{}", fileno(file.get())));
}

void parse_npy(std::string_view bytes) {
  const InputFile file = file_of(bytes);
  const Pages pages = open_npy(file);
  for (const int page : {0, pages.contents.pages - 1}) pages.read(file, page);
}

// Its length chooses the options, so that every byte is the file's.
void parse_series(std::string_view bytes) {
  constexpr std::array columns{"", "2", "a"};
  read_text_series({reinterpret_cast<const u8*>(bytes.data()), bytes.size()},
                   {columns.at(bytes.size() % 3), bytes.size() % 2 == 1});
}

void parse_kernel(std::string_view bytes) {
  const SourceFile file{"fuzz.cu", std::string(bytes) + '\n'};
  for (const Directive& directive : directives_in(file.text)) included_path(file, directive);
  const Declaration declaration = parse_declaration(file);
  static_cast<void>(declaration.all_constants());
  static_cast<void>(declaration.blocks.shapes());
  const KernelCase it = plain_case(declaration);
  static_cast<void>(prelude_for(declaration, it, true));
  for (const std::string& list :
       {declaration.grid, declaration.outputs_per_thread, declaration.shared_bytes}) {
    if (!list.empty()) evaluate(list, names_for(declaration, it));
  }
}

// Whatever decodes is also run, with every check. The entry k gets an input, an output and zeros.
void parse_ptx(std::string_view bytes) {
  const auto code = std::make_shared<const Code>(
      Code{.ptx = std::string(bytes), .own_files = {{"k.cu", "k.cu"}}});
  const Simulator simulator;
  const KernelHandle kernel = simulator.load(code).kernel("k", 40, 256);
  const DeviceImage in(simulator, Image({SampleType::u8, 100, 4}));
  const DeviceImage out(simulator, in.view());
  std::vector<std::vector<std::byte*>> values(3, std::vector<std::byte*>(4096));
  values[0][0] = in.view().data;
  values[1][0] = out.view().data;
  std::vector<void*> arguments(bytes.size() + 2, static_cast<void*>(values[2].data()));
  for (const int i : {0, 1}) arguments[i] = static_cast<void*>(values[i].data());
  const Launch launch = [&](Progress&) {
    simulator.launch(kernel, {dim3(2), dim3(40), 256}, arguments.data());
  };
  Progress progress;
  inspect(simulator, {.input = in.view(), .output = out.view()}, launch,
          {.instruction_limit = 2000}, 0, progress);
}

// A screenshot's record, a saved race, the settings or the recent files. Whatever opens must be
// written so that it opens again.
void parse_records(std::string_view bytes) {
  const auto has = [&](std::string_view key) { return bytes.find(key) != std::string_view::npos; };
  const auto twice = [&](auto parse, auto write) {
    const std::string written = write(parse(bytes));
    try {
      parse(written);
    } catch (const std::runtime_error& error) {
      throw std::logic_error(error.what());
    }
  };
  if (has("\"files\"")) {
    twice(parse_record, record_json);
  } else if (has("\"layout\"")) {
    twice(parse_preferences, preferences_json);
  } else if (has("\"recent\"")) {
    twice(parse_recent, recent_json);
  } else {
    twice(parse_races, races_json);
  }
}

}  // namespace

bool parses(std::string_view parser, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> parsers{
      {"bmp", [](std::string_view it) { read_bmp(file_of(it)); }},
      {"pnm", [](std::string_view it) { read_pnm(file_of(it)); }},
      {"npy", parse_npy},
      {"ptx", parse_ptx},
      {"series", parse_series},
      {"record", parse_records},
      {"declaration", parse_kernel}};
  try {
    parsers.at(parser)(bytes);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace ks::test
