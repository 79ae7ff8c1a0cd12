// Results as text, in the formats that standard output can take.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/record.h"

namespace perftest::output {

// All that came of one row: one result, or under --all-pairs one for each ordered pair.
struct RowResults {
  std::span<const Record> records;
  std::span<const Verdict> verdicts{};
  std::span<const std::string> labels{};  // of the row's line in each batch file
};

// The calls come in this order. Each returns the text that can be shown by then, so that rows
// appear as they finish.
class Printer {
 public:
  Printer() = default;
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  // Announces a row, planned or finished, with the percentile of its -R, so that columns can be
  // chosen. Throws UsageError if the format has no place for the row.
  virtual void expect(const Record& /*record*/, std::optional<double> /*percentile*/) {}
  virtual std::string begin(const System& /*system*/) { return {}; }
  virtual bool shows_interim() const { return false; }
  // The totals of a row that is still running. Called only if shows_interim().
  virtual std::string interim(const RowResults& /*so_far*/) { return {}; }
  // A point of --every, before its row. `missed` says how it falls short of a limit, if that is
  // known.
  virtual std::string point(const Record& /*row*/, const Point& /*point*/,
                            const std::string& /*missed*/) {
    return {};
  }
  virtual std::string row(const RowResults& results) = 0;
  virtual std::string end(const System& /*system*/) { return {}; }
  // Lines for standard error, with what the format has no place for.
  virtual std::vector<std::string> remarks() const { return {}; }
};

}  // namespace perftest::output
