// What a run's results mean for its exit code, and what is to be said about them on standard error.
#pragma once

#include <string>
#include <vector>

#include "core/errors.h"
#include "core/record.h"
#include "core/spec.h"

namespace perftest::app {

class ExitStatus {
 public:
  struct Rules {
    bool may_skip;       // as a batch may
    bool reports_skips;  // because the output format has no place for them
  };

  explicit ExitStatus(Rules rules) : rules_(rules) {}

  void count(const Record& record, const Spec& spec);
  // For a row that was not run to its end.
  void count_incomplete_row() { has_failure_ = true; }

  // From now on no row draws a complaint.
  void keep_quiet() { is_quiet_ = true; }

  ExitCode code() const;
  std::vector<std::string> complaints() const;

 private:
  void complain(const Spec& spec, std::string complaint);

  Rules rules_;
  std::vector<std::string> complaints_;
  std::string first_skip_;
  bool has_ok_row_ = false;
  bool is_quiet_ = false;
  bool has_failure_ = false;
  bool has_missed_limit_ = false;
};

}  // namespace perftest::app
