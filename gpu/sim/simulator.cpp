#include "gpu/sim/simulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpu/core/image.hpp"
#include "gpu/core/text.hpp"
#include "gpu/device/channel_kind.hpp"
#include "gpu/device/kernel_facts.hpp"
#include "gpu/device/module.hpp"
#include "gpu/sim/decoded_code.hpp"
#include "gpu/sim/texture.hpp"

namespace ks {
namespace {

constexpr std::size_t largest_buffer = std::size_t{1} << 31;

u64 blocks_that_fit(const sim::KernelLaunch& launch, const cudaDeviceProp& gpu) {
  KernelFacts facts{.block = {static_cast<int>(launch.threads()), 1, 1},
                    .registers = launch.kernel.machine_code.value_or(sim::MachineCode{}).registers,
                    .shared_bytes = static_cast<int>(launch.dynamic_shared_bytes)};
  for (const sim::Array& array : launch.kernel.shared_arrays) facts.shared_bytes += array.bytes;
  add_occupancy(gpu, facts);
  return static_cast<u64>(std::max(facts.resident_blocks, 1)) * gpu.multiProcessorCount;
}

}  // namespace

Simulator::Simulator(const cudaDeviceProp& card, Build build) : properties_(card), build_(build) {
  std::strcpy(properties_.name, "the simulator");  // NOLINT(bugprone-unsafe-functions): it fits
  properties_.totalGlobalMem = 2 * largest_buffer;
}

class Simulator::LoadedCode final : public Module {
 public:
  LoadedCode(const Simulator& simulator, const SharedCode& code)
      : simulator_(simulator), code_(*code), decoded_(sim::DecodedCode::of(code)) {}

  KernelHandle kernel(const std::string& entry, int threads, i64 shared_bytes) override {
    const std::shared_ptr<const sim::Kernel> decoded = decoded_.kernel(entry);
    simulator_.check_block(*decoded, threads, shared_bytes);
    return simulator_.adopt(decoded, code_.writes_padding, this);
  }

  [[nodiscard]] void* address_of(const std::string& symbol) const override {
    const auto variable = decoded_.module().variables.find(symbol);
    if (variable == decoded_.module().variables.end())
      throw sim::Unsupported("the simulator finds no variable " + symbol);
    return home_of({short_kernel_name(symbol), static_cast<u32>(variable->second.bytes())});
  }

  // Each decoded kernel has its own copy of the variables that it reaches. One that the host or a
  // launch has written gets a home in a buffer, through which the module's kernels share it.
  void fetch_variables(Loaded& loaded) const {
    for (std::size_t i = 0; const sim::Array& variable : loaded.kernel->variables) {
      std::vector<std::byte>& bytes = loaded.variables[i++].contents.bytes;
      if (homes_.contains({variable.name, variable.bytes}))
        simulator_.download(bytes.data(), home_of(variable), bytes.size());
    }
  }

  void keep_variables(const Loaded& loaded) const {
    for (std::size_t i = 0; const sim::Array& variable : loaded.kernel->variables) {
      const std::vector<std::byte>& bytes = loaded.variables[i++].contents.bytes;
      if (bytes != variable.initial || homes_.contains({variable.name, variable.bytes}))
        simulator_.upload(home_of(variable), bytes.data(), bytes.size());
    }
  }

 private:
  [[nodiscard]] std::byte* home_of(const sim::Array& variable) const {
    std::byte*& home = homes_[{variable.name, variable.bytes}];
    if (home == nullptr) {
      home = simulator_.allocate(variable.bytes);
      simulator_.fill(home, 0, variable.bytes);
    }
    return home;
  }

  const Simulator& simulator_;
  const Code& code_;
  sim::DecodedCode& decoded_;
  mutable std::map<std::pair<std::string, u32>, std::byte*> homes_;  // by name and size
};

Module& Simulator::load(const SharedCode& code) const {
  std::shared_ptr<Module>& module = modules_[code];
  if (!module) module = std::make_shared<LoadedCode>(*this, code);
  return *module;
}

KernelHandle Simulator::adopt(std::shared_ptr<const sim::Kernel> kernel, bool may_write_padding,
                              LoadedCode* module) const {
  const KernelHandle handle = kernel.get();
  if (!loaded_.contains(handle)) {
    std::vector<sim::Region> variables = variables_of(*kernel);
    loaded_[handle] = {std::move(kernel), std::move(variables), may_write_padding, module};
  }
  return handle;
}

sim::Region& Simulator::buffer_of(const View& image) const {
  const auto address = std::bit_cast<u64>(image.data);
  sim::Region* buffer = sim::buffer_near(buffers_, address);
  if (buffer == nullptr || buffer->address != address || image.bytes() > buffer->size)
    throw std::logic_error("an image on the simulator must start its buffer");
  buffer->rows = image;
  return *buffer;
}

std::byte* Simulator::allocate(std::size_t bytes) const {
  if (bytes > largest_buffer) {
    throw Refusal("this needs a buffer of " + bytes_text(bytes) + ", and the simulator's end at " +
                  bytes_text(largest_buffer));
  }
  // For the bytes, their shadows, and a copy of both from which a launch can start again.
  require_host_memory(4 * bytes);
  auto place = std::ranges::find(buffers_, nullptr, &std::unique_ptr<sim::Region>::get);
  if (place == buffers_.end()) place = buffers_.emplace(place);
  *place = std::make_unique<sim::Region>(sim::Region{
      .name = "a scratch buffer",
      .address = sim::middle_of(sim::first_buffer_zone + (place - buffers_.begin())),
      .size = static_cast<u32>(bytes),
      .contents = sim::Contents{std::vector(bytes, sim::garbage), std::vector<u8>(bytes, 0xff)}});
  return std::bit_cast<std::byte*>((*place)->address);
}

void Simulator::release(std::byte* memory) const {
  buffers_.at(sim::zone_of(std::bit_cast<u64>(memory)) - sim::first_buffer_zone).reset();
}

std::span<std::byte> Simulator::bytes_at(const void* address, std::size_t count,
                                         bool are_written) const {
  sim::Region* buffer = sim::buffer_near(buffers_, std::bit_cast<u64>(address));
  const u64 offset = buffer != nullptr ? std::bit_cast<u64>(address) - buffer->address : 0;
  if (buffer == nullptr || offset > buffer->size || count > buffer->size - offset)
    throw std::logic_error("a copy or fill leaves its buffer on the simulator");
  std::vector<u8>& undefined = buffer->contents.undefined_bits;
  if (are_written && !undefined.empty()) std::fill_n(undefined.begin() + offset, count, 0);
  return std::span(buffer->contents.bytes).subspan(offset, count);
}

void Simulator::upload(void* to, const void* from, std::size_t bytes) const {
  std::memcpy(bytes_at(to, bytes, true).data(), from, bytes);
}

void Simulator::download(void* to, const void* from, std::size_t bytes) const {
  std::memcpy(to, bytes_at(from, bytes, false).data(), bytes);
}

void Simulator::fill(void* to, u8 byte, std::size_t bytes) const {
  std::ranges::fill(bytes_at(to, bytes, true), std::byte{byte});
  if (supervision_.launch_observer != nullptr) supervision_.launch_observer->fill(bytes);
}

void Simulator::fill_rows(const View& view, u8 byte) const {
  for (int y = 0; y < view.height; ++y)
    std::ranges::fill(bytes_at(view.data + y * view.pitch(), view.row_bytes(), true),
                      std::byte{byte});
  if (supervision_.launch_observer != nullptr) supervision_.launch_observer->fill(view.bytes());
}

void Simulator::copy_rows(const View& to, const View& from) const {
  for (int y = 0; y < from.height; ++y) {
    const std::span row = bytes_at(from.data + y * from.pitch(), from.row_bytes(), false);
    upload(to.data + y * to.pitch(), row.data(), row.size());
  }
}

SharedTexture Simulator::texture_of(const View& plane, TextureReading reading) const {
  const sim::Texture texture{
      .format = {channel_kind_of(plane.type), static_cast<u32>(size_of(plane.type)),
                 static_cast<u32>(plane.channels)},
      .size = {static_cast<u32>(plane.width), static_cast<u32>(plane.height), 1},
      .pitch = static_cast<u32>(plane.pitch()),
      .is_linear = reading.is_linear,
      .sampling = cudaTextureDesc{.readMode = reading.is_normalised ? cudaReadModeNormalizedFloat
                                                                    : cudaReadModeElementType}};
  return {new cudaTextureObject_t(sim::create_texture(buffer_of(plane), texture)),
          [this](const cudaTextureObject_t* handle) {
            sim::destroy_texture(buffers_, *handle);
            delete handle;
          }};
}

void Simulator::check_block(const sim::Kernel& kernel, u64 threads, i64 shared_bytes) const {
  if (threads == 0 || threads > kernel.most_threads)
    throw BadLaunch(
        fmt::format("its launch bounds allow only {} threads a block", kernel.most_threads));
  auto room = static_cast<i64>(properties_.sharedMemPerBlockOptin);
  for (const sim::Array& array : kernel.shared_arrays) room -= array.bytes;
  if (shared_bytes < 0 || shared_bytes > room) {
    throw Refusal(fmt::format("it asks for {} bytes of dynamic shared memory, and the GPU has {}",
                              shared_bytes, room));
  }
}

void Simulator::launch(KernelHandle kernel, const Grid& grid, void** arguments) const {
  Loaded& code =
      loaded_.at(loaded_.contains(kernel) ? kernel : adopt(sim::built_in_kernel(kernel), true));
  check_block(*code.kernel, u64{grid.threads.x} * grid.threads.y * grid.threads.z,
              static_cast<i64>(grid.shared_bytes));
  if (grid.blocks.x == 0 || grid.blocks.y == 0 || grid.blocks.z == 0)
    throw Refusal("its grid is empty");
  sim::Region parameters{
      .name = "the kernel's parameters",
      .address = sim::middle_of(sim::parameter_zone),
      .size = code.kernel->parameter_bytes,
      .contents = sim::Contents{std::vector<std::byte>(code.kernel->parameter_bytes)},
      .is_read_only = true};
  for (const sim::Parameter& parameter : code.kernel->parameters)
    std::copy_n(static_cast<const std::byte*>(*arguments++), parameter.bytes,
                parameters.contents.bytes.begin() + parameter.offset);
  sim::KernelLaunch launch{*code.kernel,
                           {grid.blocks.x, grid.blocks.y, grid.blocks.z},
                           {grid.threads.x, grid.threads.y, grid.threads.z},
                           static_cast<u32>(grid.shared_bytes),
                           code.may_write_padding,
                           buffers_,
                           code.variables,
                           std::move(parameters),
                           supervision_};
  if (code.kernel->grid_barrier) launch.resident_blocks = blocks_that_fit(launch, properties_);
  if (code.module != nullptr) code.module->fetch_variables(code);
  sim::run(launch);
  if (code.module != nullptr) code.module->keep_variables(code);
}

Launch Simulator::in_bands(Workload work, LaunchBand launch) const {
  return [work, whole = std::move(launch)](Progress&) { whole(0, work.items); };
}

// Registers are given out by ptxas, which the simulator does not run, so they limit nothing here.
int Simulator::resident_blocks(KernelHandle /*kernel*/, int threads) const {
  return properties_.multiProcessorCount *
         std::min(properties_.maxBlocksPerMultiProcessor,
                  properties_.maxThreadsPerMultiProcessor / round_up(threads, sim::lane_count));
}

}  // namespace ks
