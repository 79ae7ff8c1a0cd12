#include "run/timeline.h"

#include <utility>

namespace perftest::run {
namespace {

std::int64_t wall_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Timeline::Timeline(int rank, const std::string& row, bool traced) : rank_(rank), traced_(traced) {
  open(row);
  enter(Phase::set_up);
}

void Timeline::enter(Phase phase) {
  close_down_to(1);
  phase_ = phase;
  open(std::string(phase == Phase::timed ? "timed run" : name_of(phase)));
}

void Timeline::start_stretch(std::uint64_t iterations) {
  open(phase_ == Phase::timed ? "timed stretch" : "warm-up stretch", iterations);
}

void Timeline::end_stretch() { close_down_to(2); }

std::vector<TraceSpan> Timeline::finish() {
  close_down_to(0);
  return std::move(closed_);
}

void Timeline::open(const std::string& name, std::uint64_t iterations) {
  ranges_.emplace_back(name);
  open_.push_back({rank_, name, wall_ns(), 0, iterations});
}

void Timeline::close_down_to(std::size_t depth) {
  // An endless run must not fill the memory. That is over an hour of stretches.
  constexpr std::size_t kMostSpans = 10'000;
  for (; open_.size() > depth; open_.pop_back(), ranges_.pop_back()) {
    TraceSpan& span = open_.back();
    span.length_ns = wall_ns() - span.start_ns;
    if (traced_ && (span.iterations == 0 || closed_.size() < kMostSpans)) {
      closed_.push_back(std::move(span));
    }
  }
}

}  // namespace perftest::run
