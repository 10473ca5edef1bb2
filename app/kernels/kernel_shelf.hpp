#pragma once

#include <list>

#include "app/kernels/kernel_files.hpp"
#include "app/kernels/kernel_process.hpp"
#include "gpu/bench/screener.hpp"
#include "gpu/user/user_kernel.hpp"
#include "ui/model/kernel_file.hpp"

namespace ks {

// The users' files that were named, with every version of each and the process that they run in.
// Versions are never freed, so work in the background may go on using one. For one thread.
class KernelShelf {
 public:
  KernelShelf(KernelProcess::Setup setup, Screener::Policy policy, const Simulation& simulation,
              CompilerFlags flags = {})
      : process_(std::move(setup)),
        screener_(process_, policy, simulation),
        flags_(std::move(flags)) {}

  [[nodiscard]] const std::vector<KernelFile>& files() const { return files_; }
  // That every file is to be compiled with.
  [[nodiscard]] const CompilerFlags& flags() const { return flags_; }
  [[nodiscard]] KernelProcess& process() { return process_; }
  // That every version goes through, on its way to the process.
  [[nodiscard]] Screener& screener() { return screener_; }

  // Adds the file if it is new. Returns the file if the attempt is a new version of it, else null.
  const KernelFile* take(Attempt attempt);
  void remove(const std::string& path);
  // Takes a version out of its file's list.
  void drop(const Variant* version);
  // Makes a version the reference of the new filter that its file defines.
  void accept(const Variant& version);
  // Makes these the constants of their version.
  void choose(const Variant* tuned);

  // A file that has been saved since it was read, or nothing.
  std::string changed_path();

  // Both throw UsageError, listing the names that exist.
  [[nodiscard]] const Filter& filter_named(std::string_view name) const;
  [[nodiscard]] const Variant& variant_named(const Filter& filter, std::string_view name) const;

 private:
  KernelFile& file_at(const std::string& path);
  void link_filters();

  KernelProcess process_;
  Screener screener_;
  CompilerFlags flags_;
  std::list<UserKernel> versions_;
  std::vector<KernelFile> files_;
  std::map<std::string, FileWatch> watches_;
};

}  // namespace ks
