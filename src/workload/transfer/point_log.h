// Sorts what the senders of one rank have seen into the intervals of --every.
#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "core/totals.h"

namespace perftest::workload {

// A message is spread over the time since the one before it, so that a point does not jump by a
// whole large message. Times run from the start of the stretch. Any thread may call any member.
class PointLog {
 public:
  struct Config {
    Seconds every;
    // By sender: what one iteration counts as. Empty on a rank that does not count arrivals.
    std::vector<std::pair<double, double>> bytes_and_messages;
    std::size_t senders = 1;
    // A sender from which nothing has come for so long has stalled, and its points do not wait.
    Seconds patience{};
    Seconds pace{};  // between a sender's messages under --rate
  };

  // The log tells apart arrivals that are this share of a point apart.
  static constexpr int kStepsInPoint = 16;

  explicit PointLog(Config config);

  // `count` iterations of the sender have arrived by `time`.
  void note_arrivals(std::size_t sender, Seconds time, std::uint64_t count);
  void finish(std::size_t sender, Seconds time, std::uint64_t count);
  // For the point that holds `time`.
  void add_latencies(Seconds time, const Distribution& latencies);

  // Each point once, in order, as soon as it is complete.
  std::vector<PointTotals> take_points(Seconds now);

 private:
  struct Mark {
    Seconds time{};
    std::uint64_t count = 0;
  };

  struct Sender {
    Mark entered;  // all up to here is in the points
    Mark latest;
    Seconds waiting_since{};  // when `latest` first differed from `entered`
    Seconds last_gap{};       // between the last two marks that were entered
    bool is_finished = false;
  };

  PointTotals& point_at(Seconds time);
  void enter_latest(std::size_t sender);
  void spread(std::size_t sender, double iterations, Seconds from, Seconds to);
  Seconds known_until(std::size_t sender, Seconds now);

  Config config_;
  std::mutex mutex_;
  std::vector<Sender> senders_;
  std::uint64_t taken_ = 0;         // points
  std::deque<PointTotals> points_;  // those that follow
};

}  // namespace perftest::workload
