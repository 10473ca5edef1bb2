#include "gpu/sim/decoded_code.hpp"

#include "gpu/sim/machine_code.hpp"

namespace ks::sim {

DecodedCode& DecodedCode::of(const SharedCode& code) {
  static std::mutex mutex;
  static std::map<std::weak_ptr<const Code>, DecodedCode, std::owner_less<>> all;
  const std::scoped_lock lock(mutex);
  std::erase_if(all, [](const auto& entry) { return entry.first.expired(); });
  return all.try_emplace(code, *code).first->second;
}

const Module& DecodedCode::module() try {
  const std::scoped_lock lock(mutex_);
  return module_ ? *module_ : module_.emplace(parse_module(code_.ptx));
} catch (const Unsupported& error) {
  throw Unsupported(std::string("the simulator cannot run this kernel: ") + error.what());
}

std::shared_ptr<const Kernel> DecodedCode::kernel(const std::string& entry) {
  const auto own_file = [&](std::string_view path) -> std::optional<std::string> {
    const auto found = code_.own_files.find(std::string(path.substr(path.rfind('/') + 1)));
    return found == code_.own_files.end() ? std::nullopt : std::optional(found->second);
  };
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Kernel>& decoded = kernels_[entry];
  if (!decoded) {
    const std::shared_ptr<Kernel> fresh = decode_kernel(module(), entry, own_file);
    fresh->machine_code = machine_code_in(code_.cubin, entry);
    decoded = fresh;
  }
  return decoded;
}

}  // namespace ks::sim
