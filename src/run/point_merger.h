// The points of --every, from the shares that the members of a group report.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "control/protocol.h"
#include "core/series.h"

namespace perftest::run {

class PointMerger {
 public:
  // `spec` outlives this.
  PointMerger(const Spec& spec, std::size_t members) : spec_(spec), members_(members) {}

  // Throws Malformed.
  void add(const control::Points& message);

  // The points that all members have reported. Once the task `is_over`, also those that only the
  // member that counts the traffic has.
  std::vector<PointFigures> take(bool is_over = false);

 private:
  struct Member {
    std::deque<PointTotals> points;
    bool has_ended = false;
  };

  std::optional<PointTotals> merge_next(bool is_over);

  const Spec& spec_;
  std::vector<Member> members_;
  std::optional<PointTotals> unanswered_;  // points in which a latency test had no answer
  bool has_given_point_ = false;
};

}  // namespace perftest::run
