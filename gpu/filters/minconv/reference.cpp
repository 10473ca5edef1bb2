#include "gpu/core/progress.hpp"
#include "gpu/filters/minconv/on_host.hpp"

namespace ks::minconv {

Launch prepare_reference(const Job& job) {
  return compose_on_host(job, []<class T>(const Pass<T>& pass) -> Launch {
    return [pass](Progress& progress) {
      for (int output = 0; output < pass.outputs(); ++output) {
        progress.report(static_cast<double>(output) / pass.outputs());
        const Sums<T> sums = pass.sums(output);
        T best = sums[0];
        for (int j = 1; j < sums.count; ++j) best = std::min(best, sums[j]);
        pass.result(output) = best;
      }
    };
  });
}

}  // namespace ks::minconv
