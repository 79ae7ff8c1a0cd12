#include "workload/transfer/point_log.h"

#include <algorithm>

namespace perftest::workload {

PointLog::PointLog(Config config) : config_(std::move(config)), senders_(config_.senders) {}

// Of arrivals in quick succession only the last is entered, so that a burst counts as one.
void PointLog::note_arrivals(std::size_t sender, Seconds time, std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  Sender& own = senders_.at(sender);
  if (count <= own.latest.count) return;
  if (time - own.waiting_since >= config_.every / kStepsInPoint) enter_latest(sender);
  if (own.latest.count == own.entered.count) own.waiting_since = time;
  own.latest = {std::max(time, own.entered.time), count};
}

void PointLog::finish(std::size_t sender, Seconds time, std::uint64_t count) {
  note_arrivals(sender, time, count);
  const std::lock_guard lock(mutex_);
  enter_latest(sender);
  senders_.at(sender).is_finished = true;
}

void PointLog::add_latencies(Seconds time, const Distribution& latencies) {
  const std::lock_guard lock(mutex_);
  point_at(time).latencies.pool(latencies);
}

// The first point that is left stands for those that have been taken.
PointTotals& PointLog::point_at(Seconds time) {
  const auto number = static_cast<std::uint64_t>(std::max(time / config_.every, 0.0));
  const std::uint64_t place = std::max(number, taken_) - taken_;
  while (points_.size() <= place) {
    points_.push_back({config_.every * static_cast<double>(taken_ + points_.size())});
  }
  return points_[place];
}

void PointLog::enter_latest(std::size_t sender) {
  Sender& own = senders_[sender];
  if (own.latest.count == own.entered.count) return;
  const Mark from = std::exchange(own.entered, own.latest);
  const Mark& to = own.entered;
  own.last_gap = to.time - from.time;
  if (config_.bytes_and_messages.empty()) return;

  // The messages with which a paced sender catches up do not belong to the time of its stall.
  const Seconds step = config_.every / kStepsInPoint;
  const auto iterations = static_cast<double>(to.count - from.count);
  const double in_time =
      config_.pace.count() > 0 ? std::min(iterations, 1 + 2 * step / config_.pace) : iterations;
  spread(sender, in_time, from.time, to.time);
  spread(sender, iterations - in_time, std::max(from.time, to.time - step), to.time);
}

void PointLog::spread(std::size_t sender, double iterations, Seconds from, Seconds to) {
  const std::pair<double, double> each = config_.bytes_and_messages.at(sender);
  const auto add = [&](PointTotals& point, double share) {
    point.bytes += share * iterations * each.first;
    point.messages += share * iterations * each.second;
  };
  PointTotals& last = point_at(to);
  double left = 1;
  for (PointTotals& point : points_) {
    if (&point == &last) break;
    const Seconds overlap = point.start + config_.every - std::max(point.start, from);
    if (overlap.count() <= 0) continue;
    add(point, overlap / (to - from));
    left -= overlap / (to - from);
  }
  add(last, std::max(left, 0.0));
}

Seconds PointLog::known_until(std::size_t sender, Seconds now) {
  Sender& own = senders_[sender];
  if (now - own.waiting_since >= config_.every / kStepsInPoint) enter_latest(sender);
  const Seconds stalled_until = now - std::max(config_.patience, 4 * own.last_gap);
  if (own.latest.count == own.entered.count) {
    own.entered.time = std::max(own.entered.time, stalled_until);
  }
  return own.entered.time;
}

std::vector<PointTotals> PointLog::take_points(Seconds now) {
  const std::lock_guard lock(mutex_);
  Seconds known = Seconds::max();
  Seconds end{};
  for (std::size_t sender = 0; sender < senders_.size(); ++sender) {
    if (!senders_[sender].is_finished) known = std::min(known, known_until(sender, now));
    end = std::max(end, senders_[sender].entered.time);
  }
  const bool is_over = known == Seconds::max();

  std::vector<PointTotals> complete;
  for (;; ++taken_) {
    PointTotals& point = point_at({});
    if (is_over ? point.start >= end : point.start + config_.every > known) break;
    if (!config_.bytes_and_messages.empty()) {
      point.length = point.time = std::min(config_.every, end - point.start);
    }
    complete.push_back(std::move(point));
    points_.pop_front();
  }
  return complete;
}

}  // namespace perftest::workload
