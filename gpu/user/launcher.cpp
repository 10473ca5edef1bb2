#include "gpu/user/launcher.hpp"

#include <bit>
#include <format>

#include "gpu/filters/erode/erode.hpp"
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
Launch reporting_faults(Launch launch, const LoadedKernel& kernel, const CheckedPtx& ptx,
                        const Job& job, const std::array<View, allowed_ranges>& arrays) {
  std::vector<u64> ranges;
  for (const View& array : arrays) {
    // All but erode's scratch are the job's own.
    const bool is_guarded = array.data == job.input.data || array.data == job.second.data ||
                            array.data == job.output.data;
    const u64 margin = array.data != nullptr && is_guarded ? guard_margin(array) : 0;
    ranges.push_back(std::bit_cast<u64>(array.data) - margin);
    ranges.push_back(array.bytes() + 2 * margin);
  }
  return [&kernel, &ptx, ranges, device = job.device, run = std::move(launch)](Progress& progress) {
    u32 caught = 0;
    void* const caught_on_card = kernel.address_of(caught_fault_symbol);
    device->upload(kernel.address_of(allowed_ranges_symbol), ranges.data(),
                   ranges.size() * sizeof(u64));
    device->upload(caught_on_card, &caught, sizeof caught);
    run(progress);
    device->download(&caught, caught_on_card, sizeof caught);
    if (caught != 0) throw StrayAccess(ptx.faults.at(caught - 1));
  };
}

}  // namespace

std::size_t guard_margin(const Layout& layout) {
  return round_up(std::max<std::size_t>(1 << 16, (layout.height > 1 ? 32 : 1) * layout.pitch()),
                  std::size_t{4096});
}

Launcher::Compiled& Launcher::compiled_for(const KernelCase& it, const Card& card) {
  Compiled& compiled = by_prelude_[prelude_of(source_, declaration_, it)];
  if (!compiled.errors.empty()) throw CompileError(compiled.errors);
  if (!compiled.cubin.code.empty()) return compiled;
  try {
    compiled.cubin = compile(source_, declaration_, it, architecture_of(&card));
  } catch (const CompileError& error) {
    compiled.errors = error.diagnostics;
    throw;
  }
  compiled.checked = with_address_checks(compiled.cubin.ptx, source_);
  return compiled;
}

Launch Launcher::bind(const Job& job, const View& in, const View& out, const KernelCase& it,
                      Form form) {
  const auto& card = dynamic_cast<const Card&>(*job.device);
  Compiled& compiled = compiled_for(it, card);
  const Cubin& cubin = compiled.cubin;
  instructions_ = count_instructions(cubin);
  // The checks must not make it too big for a block that it would fit.
  constexpr int registers_for_any_block = 64;
  LoadedKernel& kernel =
      (form == Form::checked ? compiled.loaded.try_emplace(form, compiled.checked.text.c_str(),
                                                           cubin.entry, registers_for_any_block)
                             : compiled.loaded.try_emplace(form, cubin.code.data(), cubin.entry))
          .first->second;

  const Block block = threads_of(declaration_, it.block);
  const Names names = names_for(declaration_, it);
  const i64 shared =
      declaration_.shared_bytes.empty() ? 0 : evaluate(declaration_.shared_bytes, names).front();
  kernel.make_room(card, block, shared);

  Launch launch = [this, &card, &kernel, block, shared, grid = grid_of(declaration_, it, names),
                   arguments = arguments_for(card, declaration_, it, in, job.second, out),
                   fill = declaration_.fill ? prepare_fill(card, out, *declaration_.fill)
                                            : Launch{}](Progress& progress) {
    ++launches_;
    if (fill) fill(progress);
    card.launch(kernel.function(),
                {grid, dim3(block.width, block.height), static_cast<std::size_t>(shared)},
                arguments->pointers.data());
  };
  if (form == Form::as_written) return launch;
  return reporting_faults(std::move(launch), kernel, compiled.checked, job, {in, job.second, out});
}

Launch Launcher::prepare(const Job& job, const Constants& constants, Form form) {
  KernelCase it{.input = job.input,
                .second_length = job.second.width,
                .output = job.output,
                .settings = job.settings,
                .block = job.block,
                .constants = constants,
                .multiprocessors = job.device->properties().multiProcessorCount};
  if (declaration_.filter != "erode") return bind(job, job.input, job.output, it, form);
  return erode::compose_on_device(job, [&](const erode::Pass& pass) {
    it.dilates = pass.extreme == erode::Extreme::max;
    return bind(job, pass.in, pass.out, it, form);
  });
}

}  // namespace ks
