// Results as text, in the forms that standard output can take.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/result.h"

namespace perftest::output {

// Each call returns the text that can be shown by then, so that rows appear as they finish.
class Printer {
 public:
  Printer() = default;
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  // `rows` are still planned.
  virtual std::string begin(const System& /*system*/, std::span<const Result> /*rows*/) {
    return {};
  }
  virtual std::string row(const Result& /*result*/) { return {}; }
  virtual std::string outcome(const Outcome& outcome) {
    std::string text;
    for (const Result& result : outcome.results) text += row(result);
    return text;
  }
  // The totals of a row that is still running.
  virtual std::string interim(const Spec& /*spec*/, const Figures& /*so_far*/) { return {}; }
  virtual std::string end(const System& /*system*/, std::span<const Result> /*rows*/) { return {}; }
};

std::unique_ptr<Printer> make_table_printer();
std::unique_ptr<Printer> make_csv_printer();
std::unique_ptr<Printer> make_json_printer();

}  // namespace perftest::output
