// The results of a plan's rows, from their rounds to the output.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "app/result_collector.h"
#include "run/pooling.h"

namespace perftest::app {

inline constexpr const char* kInterruptedUnrun = "not run: interrupted";

// While it lives, results reach the output only through it, so any thread may call end_early().
class Ledger {
 public:
  // All of these outlive it.
  Ledger(const cli::Plan& plan, ResultCollector& output);

  bool has_destination() const;
  bool wants_round(std::size_t row) const;
  void start_round(std::size_t row, std::size_t round);
  void show(const Progress& progress);
  void add_round(std::size_t row, std::vector<Result> results, std::vector<TraceSpan> spans);
  // In the plan's order. `unrun` says why the row did not get all its rounds, if it did not;
  // `cut_off`, that it was running then.
  void close_row(std::size_t row, const std::string& unrun, bool cut_off = false);
  ExitCode end();

  // Closes the rows that are open, ends the output and calls `leave`, unless it has ended already.
  void end_early(const std::function<void()>& leave);

 private:
  const cli::Plan& plan_;
  ResultCollector& output_;
  std::size_t closed_ = 0;
  std::size_t running_ = 0;
  std::vector<std::vector<run::Rounds>> pools_;  // for each row, one for each of its results
  std::vector<TraceSpan> spans_;
  bool ended_ = false;
  mutable std::recursive_mutex mutex_;
};

}  // namespace perftest::app
