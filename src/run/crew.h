// Ranks that go through a row in step, led by rank 0.
#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "run/ending.h"
#include "run/links.h"
#include "run/stop_rule.h"

namespace perftest::run {

// Its members are ranks 0 to `size` - 1, and all make the same calls. A call throws PeerEndedRow if
// another member has given up, and PeerLost.
class Crew {
 public:
  // `hosts` is by rank, and read on the leading rank only.
  Crew(Links& links, int size, const std::vector<HostInfo>& hosts,
       std::chrono::nanoseconds timeout);

  bool leads() const { return links_.rank() == 0; }
  int size() const { return size_; }
  const std::vector<HostInfo>& hosts() const { return hosts_; }

  // All get the leader's.
  nlohmann::json broadcast(std::string_view kind, const nlohmann::json& body);
  std::optional<StretchPlan> broadcast(const std::optional<StretchPlan>& plan);
  // The leader gets everyone's, by rank.
  std::vector<nlohmann::json> gather(std::string_view kind, const nlohmann::json& body);

  // A barrier that all leave within microseconds of each other, if each has a core.
  void start_together();
  // Each says when its work since then ended and how long it took. The leader gets the time from
  // the first start to the last end, so a rate over it holds however badly they overlapped.
  Seconds common_span(std::chrono::steady_clock::time_point end, Seconds time);

  // For a member that is at work.
  void pulse();

  // Each calls it once, however the row went. On the leader it returns the first that is not ok.
  Ending end_row(const Ending& own);

 private:
  std::vector<int> others() const;

  Links& links_;
  int size_;
  const std::vector<HostInfo>& hosts_;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace perftest::run
