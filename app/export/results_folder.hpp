#pragma once

#include "app/export/destinations.hpp"
#include "app/export/summary.hpp"
#include "app/stored/results_index.hpp"

namespace ks {

// The folder of `apply --each`, which earlier and concurrent runs share. A name that is made up
// here replaces only our own, unchanged result of the same input.
class ResultsFolder {
 public:
  using FilesNamed = std::function<std::vector<Destination>(const std::string& name)>;

  ResultsFolder(Path folder, SourceOptions reading, FilesNamed files_named)
      : folder_(std::move(folder)),
        reading_(std::move(reading)),
        files_named_(std::move(files_named)) {}

  [[nodiscard]] Path summary() const { return folder_ / "summary.csv"; }
  // Whether that is this folder, with nothing in it to read but earlier results.
  [[nodiscard]] bool is_only_results(const std::string& input) const;

  // Makes the folder, and returns a name for each input's results. It throws, having written
  // nothing, if one of them would harm a file that is read.
  std::vector<std::string> claim_names(const std::vector<std::string>& inputs,
                                       const InputFiles& read, std::vector<std::string>& notes);
  // Puts the row into the summary. The files of an input that failed get .outdated after their
  // names, which are returned.
  std::vector<std::string> record(const SummaryRow& row, bool has_failed);

 private:
  [[nodiscard]] bool is_free(const std::string& name, const IndexedResult* earlier) const;
  [[nodiscard]] std::string free_name(const std::string& input, const std::string& wanted,
                                      const ResultsIndex& index) const;
  void require_own_summary(const ResultsIndex& index) const;

  Path folder_;
  SourceOptions reading_;
  FilesNamed files_named_;
};

}  // namespace ks
