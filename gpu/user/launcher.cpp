#include "gpu/user/launcher.hpp"

#include <format>

#include "gpu/cuda/texture.hpp"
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
      std::max(sides[1], sides[2]) > std::numeric_limits<u16>::max()) {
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
  std::optional<TextureObject> texture;
  cudaTextureObject_t texture_handle = 0;
  std::vector<void*> pointers;
};

std::shared_ptr<Arguments> arguments_for(const Declaration& declaration, const KernelCase& it,
                                         const View& in, const View& second, const View& out) {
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
  if (declaration.takes_texture) all->texture_handle = all->texture.emplace(in).get();
  all->pointers = {static_cast<void*>(&a), static_cast<void*>(&c), &width, &height, &pitch,
                   all->params.data(),     &all->texture_handle};
  return all;
}

}  // namespace

Launcher::Loaded& Launcher::load(const KernelCase& it, const Card& card) {
  Loaded& loaded = by_prelude_[prelude_of(source_, declaration_, it)];
  if (loaded.kernel != nullptr) return loaded;
  if (!loaded.errors.empty()) throw CompileError(loaded.errors);
  try {
    loaded.cubin = compile(source_, declaration_, it, architecture_of(&card));
  } catch (const CompileError& error) {
    loaded.errors = error.diagnostics;
    throw;
  }
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  cudaFuncAttributes attributes{};
  check(cudaLibraryLoadData(&library, loaded.cubin.code.data(), nullptr, nullptr, 0, nullptr,
                            nullptr, 0),
        "load the kernel");
  loaded.library = {library, cudaLibraryUnload};
  check(cudaLibraryGetKernel(&kernel, library, loaded.cubin.entry.c_str()), "find the kernel");
  check(cudaFuncGetAttributes(&attributes, static_cast<const void*>(kernel)),
        "describe the kernel");
  loaded.most_threads = attributes.maxThreadsPerBlock;
  loaded.static_shared_bytes = attributes.sharedSizeBytes;
  loaded.allowed_shared_bytes = static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes);
  loaded.kernel = kernel;
  return loaded;
}

Launch Launcher::bind(const Job& job, const View& in, const View& out, const KernelCase& it) {
  const Card& card = *job.card;
  Loaded& loaded = load(it, card);
  instructions_ = count_instructions(loaded.cubin);

  const Block block = threads_of(declaration_, it.block);
  if (block.width * block.height > loaded.most_threads) {
    throw Refusal(std::format("its registers or launch bounds allow only {} threads a block",
                              loaded.most_threads));
  }
  const Names names = names_for(declaration_, it);
  const i64 wanted =
      declaration_.shared_bytes.empty() ? 0 : evaluate(declaration_.shared_bytes, names).front();
  const auto shared = static_cast<std::size_t>(wanted);
  const std::size_t room = card.properties().sharedMemPerBlockOptin - loaded.static_shared_bytes;
  if (shared > room) {
    throw Refusal(std::format("it asks for {} bytes of dynamic shared memory, and the card has {}",
                              wanted, room));
  }
  if (shared > loaded.allowed_shared_bytes) {
    check(
        cudaKernelSetAttributeForDevice(loaded.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(shared), card.index()),
        "allow the shared memory");
    loaded.allowed_shared_bytes = shared;
  }

  return [this, &card, block, shared, kernel = loaded.kernel,
          grid = grid_of(declaration_, it, names),
          arguments = arguments_for(declaration_, it, in, job.second, out),
          fill = declaration_.fill ? prepare_fill(card, out, *declaration_.fill)
                                   : Launch{}](Progress& progress) {
    ++launches_;
    if (fill) fill(progress);
    check(cudaLaunchKernel(static_cast<const void*>(kernel), grid, dim3(block.width, block.height),
                           arguments->pointers.data(), shared, card.stream()),
          "launch the kernel");
  };
}

Launch Launcher::prepare(const Job& job, const Constants& constants) {
  KernelCase it{.input = job.input,
                .second_length = job.second.width,
                .output = job.output,
                .settings = job.settings,
                .block = job.block,
                .constants = constants,
                .multiprocessors = job.card->properties().multiProcessorCount};
  if (declaration_.filter != "erode") return bind(job, job.input, job.output, it);
  return erode::compose_on_card(job, [&](const erode::Pass& pass) {
    it.dilates = pass.extreme == erode::Extreme::max;
    return bind(job, pass.in, pass.out, it);
  });
}

}  // namespace ks
