// What a run's results mean for its exit code, and what is to be said about them on standard error.
#pragma once

#include <string>
#include <vector>

#include "core/errors.h"
#include "core/result.h"

namespace perftest::app {

class Tally {
 public:
  struct Rules {
    bool may_skip;     // as a batch may
    bool tells_skips;  // because the output does not
  };

  explicit Tally(Rules rules) : rules_(rules) {}

  // Also marks the result if it has missed a limit.
  void count(Result& result);
  // For a row that was not started.
  void count_unrun() { failed_ = true; }

  // Says that no row ran, if so.
  ExitCode close();
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  void complain(const Result& result, std::string complaint);

  Rules rules_;
  std::vector<std::string> complaints_;
  std::string first_skip_;
  bool any_ran_ = false;
  bool failed_ = false;
  bool missed_ = false;
};

// Such as "put_lat, 8 B: failed: ...".
std::string summary_of(const Result& result);

}  // namespace perftest::app
