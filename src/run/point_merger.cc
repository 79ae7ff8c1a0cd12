#include "run/point_merger.h"

#include <algorithm>
#include <utility>

#include "run/figures.h"

namespace perftest::run {
namespace {

void add_traffic(PointTotals& sum, const PointTotals& more, double weight = 1) {
  sum.bytes += weight * more.bytes;
  sum.messages += weight * more.messages;
  sum.flops += weight * more.flops;
  sum.latencies.pool(more.latencies);
}

}  // namespace

void PointMerger::add(const control::Points& message) {
  // One member is never so far ahead of another, which must report within --timeout.
  constexpr std::size_t kMostWaiting = 1 << 20;
  Member& member = members_.at(static_cast<std::size_t>(message.member));
  if (!spec_.every || member.points.size() > kMostWaiting) throw Malformed();
  member.points.insert(member.points.end(), message.points.begin(), message.points.end());
  member.has_ended = message.are_last;
}

std::optional<PointTotals> PointMerger::merge_next(bool is_over) {
  const auto is_empty = [](const Member& member) { return member.points.empty(); };
  const auto is_awaited = [&](const Member& member) {
    return is_empty(member) && !member.has_ended;
  };
  if (std::ranges::all_of(members_, is_empty)) return {};
  // Under --bidir, one member's share would be half of the traffic.
  if ((!is_over || spec_.bidir || members_.size() > 2 ||
       spec_.test->participants == Participants::all) &&
      std::ranges::any_of(members_, is_awaited)) {
    return {};
  }

  PointTotals sum;
  for (Member& member : members_) {
    if (is_empty(member)) continue;
    const PointTotals share = std::move(member.points.front());
    member.points.pop_front();
    if (share.length > sum.length) {
      sum.start = share.start;
      sum.length = share.length;
    }
    // Ranks that compute do not wait for each other, so their rates add up.
    const bool adds_rates = !spec_.test->has_transport && share.time.count() > 0;
    add_traffic(sum, share, adds_rates ? 1 / share.time.count() : 1);
    sum.time = adds_rates ? Seconds(1) : std::max(sum.time, share.time);
  }
  return sum;
}

std::vector<PointFigures> PointMerger::take(bool is_over) {
  std::vector<PointFigures> figures;
  while (std::optional<PointTotals> point = merge_next(is_over)) {
    if (point->time.count() <= 0) continue;
    if (std::optional<PointTotals> earlier = std::exchange(unanswered_, std::nullopt)) {
      add_traffic(*point, *earlier);
      point->length += point->start - earlier->start;
      point->start = earlier->start;
      point->time += earlier->time;
    }
    if (metric_of(spec_) == Metric::latency && point->latencies.values.empty()) {
      unanswered_ = std::move(point);
      continue;
    }
    // What is left of a run after its last whole point may be too short to give a figure.
    if (has_given_point_ && point->length < spec_.every.value() / 10) continue;
    has_given_point_ = true;
    figures.push_back(point_figures(spec_, *point, static_cast<int>(members_.size())));
  }
  return figures;
}

}  // namespace perftest::run
