#include "gpu/user/launcher.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <format>

#include "gpu/sim/ptx.hpp"
#include "gpu/sim/simulator.hpp"
#include "gpu/user/fill.hpp"

namespace ks {
namespace {

dim3 grid_of(const Declaration& declaration, const KernelCase& it, const Names& names) {
  std::vector<i64> sides;
  if (declaration.grid.empty()) {
    std::vector<i64> share{1};
    if (!declaration.outputs_per_thread.empty())
      share = evaluate(declaration.outputs_per_thread, names);
    share.resize(2, 1);
    if (std::ranges::min(share) < 1) throw Refusal("its outputs_per_thread are below 1");
    const Layout& covered = declaration.takes_series() ? it.output : it.input;
    const Block block = threads_of(declaration, it.block);
    sides = {ceil_div<i64>(ceil_div<i64>(covered.width, share[0]), block.width),
             ceil_div<i64>(ceil_div<i64>(covered.height, share[1]), block.height)};
  } else {
    sides = evaluate(declaration.grid, names);
  }
  sides.resize(3, 1);
  if (std::ranges::min(sides) < 1 || sides[0] > std::numeric_limits<i32>::max() ||
      std::max(sides[1], sides[2]) > i64{std::numeric_limits<u16>::max()}) {
    throw Refusal(std::format("CUDA cannot launch its grid of {}x{}x{} blocks", sides[0], sides[1],
                              sides[2]));
  }
  return {static_cast<u32>(sides[0]), static_cast<u32>(sides[1]), static_cast<u32>(sides[2])};
}

// A kernel's arguments, and the pointers to them that a launch takes.
struct Arguments {
  std::array<void*, 3> arrays{};
  std::array<int, 3> sizes{};
  std::vector<std::byte> params;
  SharedTexture texture;
  cudaTextureObject_t texture_handle = 0;
  std::vector<void*> pointers;
};

std::shared_ptr<Arguments> arguments_for(const Device& device, const Declaration& declaration,
                                         const KernelCase& it, const View& in, const View& second,
                                         const View& out) {
  const auto all = std::make_shared<Arguments>();
  auto& [a, b, c] = all->arrays = {in.data, second.data, out.data};
  auto& [width, height, pitch] =
      all->sizes = {in.width, in.height, static_cast<int>(in.pitch() / size_of(in.type))};
  if (declaration.takes_series()) {
    height = second.width;
    all->pointers = {static_cast<void*>(&a), static_cast<void*>(&b), static_cast<void*>(&c), &width,
                     &height};
    return all;
  }
  all->params = packed_params(declaration, it);
  if (declaration.takes_texture) all->texture_handle = *(all->texture = device.texture_of(in));
  all->pointers = {static_cast<void*>(&a), static_cast<void*>(&c), &width, &height, &pitch,
                   all->params.data(),     &all->texture_handle};
  return all;
}

// Wraps the launch of a kernel that has address checks.
Launch reporting_faults(Launch launch, const Module& module, const std::vector<std::string>& faults,
                        const Job& job, const std::array<View, allowed_ranges>& arrays) {
  std::vector<u64> ranges;
  for (const View& array : arrays) {
    // Scratch memory between passes has no margins.
    const bool is_guarded = array.data == job.input.data || array.data == job.second.data ||
                            array.data == job.output.data;
    const u64 margin = array.data != nullptr && is_guarded ? guard_margin(array) : 0;
    ranges.push_back(std::bit_cast<u64>(array.data) - margin);
    ranges.push_back(array.bytes() + 2 * margin);
  }
  return
      [&module, &faults, ranges, device = job.device, run = std::move(launch)](Progress& progress) {
        u32 caught = 0;
        void* const caught_on_device = module.address_of(caught_fault_symbol);
        device->upload(module.address_of(allowed_ranges_symbol), ranges.data(),
                       ranges.size() * sizeof(u64));
        device->upload(caught_on_device, &caught, sizeof caught);
        run(progress);
        device->download(&caught, caught_on_device, sizeof caught);
        if (caught != 0) throw StrayAccess(faults.at(caught - 1));
      };
}

}  // namespace

std::size_t guard_margin(const Layout& layout) {
  return round_up(std::max<std::size_t>(1 << 16, (layout.height > 1 ? 32 : 1) * layout.pitch()),
                  std::size_t{4096});
}

std::optional<int> Launcher::instructions() const {
  const std::scoped_lock lock(mutex_);
  return instructions_;
}

const Launcher::Compiled& Launcher::compiled_for(const KernelCase& it, int architecture,
                                                 Form form) {
  const std::scoped_lock lock(mutex_);
  Compiled& compiled =
      by_architecture_and_prelude_[{architecture, prelude_of(source_, declaration_, it)}];
  if (!compiled.errors.empty()) throw CompileError(compiled.errors);
  try {
    if (!compiled.as_written.code) {
      compiled.as_written = compile(source_, declaration_, it, architecture);
      const std::string& ptx = compiled.as_written.code->ptx;
      if (ptx.find("%clock") != std::string::npos || ptx.find("%globaltimer") != std::string::npos)
        reads_clock_ = true;
    }
  } catch (const CompileError& error) {
    compiled.errors = error.diagnostics;
    throw;
  }
  if (form == Form::checked && !compiled.checked) {
    // The checks must not make the kernel too big for a block that it would fit.
    constexpr int registers_for_any_block = 64;
    CheckedPtx ptx = with_address_checks(compiled.as_written.code->ptx, source_);
    compiled.checked = std::make_shared<const Code>(
        Code{.ptx = std::move(ptx.text), .most_registers = registers_for_any_block});
    compiled.faults = std::move(ptx.faults);
  }
  instructions_ = count_instructions(compiled.as_written);
  return compiled;
}

// What compiles only for newer cards is the simulator's lack, and no error of the kernel's.
const Launcher::Compiled& Launcher::compiled_for(const KernelCase& it, const Device& device,
                                                 Form form) {
  try {
    return compiled_for(it, architecture_of(&device), form);
  } catch (const CompileError& error) {
    if (dynamic_cast<const Simulator*>(&device) == nullptr) throw;
    compiled_for(it, usual_architecture, form);
    throw sim::Unsupported(
        std::format("the simulator has compute capability 7.5, for which it does not compile ({})",
                    error.what()));
  }
}

Launch Launcher::bind(const Job& job, const View& in, const View& out, const KernelCase& it,
                      Form form) {
  const Device& device = *job.device;
  const Compiled& compiled = compiled_for(it, device, form);
  Module& module = device.load(form == Form::checked ? compiled.checked : compiled.as_written.code);

  const Block block = threads_of(declaration_, it.block);
  const Names names = names_for(declaration_, it);
  const i64 shared =
      declaration_.shared_bytes.empty() ? 0 : evaluate(declaration_.shared_bytes, names).front();
  const KernelHandle kernel =
      module.kernel(compiled.as_written.entry, block.width * block.height, shared);
  const Grid grid{grid_of(declaration_, it, names), dim3(block.width, block.height),
                  static_cast<std::size_t>(shared)};

  Launch launch = [this, &device, kernel, grid,
                   arguments = arguments_for(device, declaration_, it, in, job.second, out),
                   fill = declaration_.fill ? prepare_fill(device, out, *declaration_.fill)
                                            : Launch{}](Progress& progress) {
    ++launches_;
    if (fill) fill(progress);
    device.launch(kernel, grid, arguments->pointers.data());
  };
  if (form == Form::as_written) return launch;
  return reporting_faults(std::move(launch), module, compiled.faults, job, {in, job.second, out});
}

Launch Launcher::prepare(const Job& job, const Constants& constants, Form form) {
  const KernelCase it{.input = job.input,
                      .second_length = job.second.width,
                      .output = job.output,
                      .settings = job.settings,
                      .block = job.block,
                      .constants = constants,
                      .multiprocessors = job.device->properties().multiProcessorCount};
  const BindPass bind_pass = [&](const KernelCase& pass, const View& in, const View& out) {
    return bind(job, in, out, pass, form);
  };
  const auto compose = declaration_.row->compose;
  return compose != nullptr ? compose(job, it, bind_pass) : bind_pass(it, job.input, job.output);
}

}  // namespace ks
