#include "run/open_stretch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace perftest::run {
namespace {

using namespace std::chrono_literals;

// The count stays at least half this far ahead of the senders. It outlasts a slow control message,
// and is short enough for an interrupt to end the run soon.
constexpr Seconds kAhead = 400ms;
constexpr Seconds kShortestWait = 1ms;
constexpr Seconds kLongestWait = 100ms;
// The rate is measured over such a time. In the first, the senders only fill buffers.
constexpr Seconds kRateSpan = 200ms;
constexpr Seconds kHalfLifeOfRate = 5s;
constexpr double kMostIterations = 0x1p62;

}  // namespace

StretchExtender::StretchExtender(const Spec& spec, Seconds iteration_time)
    : duration_(spec.duration),
      most_iterations_(spec.iterations.value_or(0) > 0
                           ? spec.iterations.value_or(0)
                           : static_cast<std::uint64_t>(kMostIterations)),
      in_flight_(spec.is_paced() ? 0 : spec.outstanding - 1),
      paced_rate_(spec.is_paced() ? 1 / pace_of(spec).count()
                                  : std::numeric_limits<double>::infinity()),
      rate_(iteration_time.count() > 0 ? std::min(1 / iteration_time.count(), paced_rate_) : 0) {
  update({}, 0);
}

void StretchExtender::estimate_rate(Seconds elapsed, double posted) {
  const Seconds span = elapsed - rate_time_;
  if (rate_count_ && posted == *rate_count_) return;
  if (span >= kRateSpan) {
    if (rate_count_) {
      const double recent = std::min((posted - *rate_count_) / span.count(), paced_rate_);
      rate_ = std::max(recent, rate_ * std::exp2(-(span / kHalfLifeOfRate)));
    }
    rate_time_ = elapsed;
    rate_count_ = posted;
  }
}

bool StretchExtender::update(Seconds elapsed, std::uint64_t posted_count) {
  wait_ = kLongestWait;
  if (extent_.last) return false;
  const auto posted = static_cast<double>(posted_count);
  const auto count = static_cast<double>(extent_.count);
  estimate_rate(elapsed, posted);
  // Senders that have used up the count are faster than was thought, or there was no warm-up.
  const bool is_outrun =
      elapsed.count() > 0 && posted + 1 >= count && (posted > in_flight_ || rate_ == 0);
  if (is_outrun) rate_ = std::clamp((posted - in_flight_) / elapsed.count(), rate_, paced_rate_);

  const auto count_after = [&](Seconds time) { return posted + 2 + rate_ * time.count(); };
  auto end = static_cast<double>(most_iterations_);
  Seconds closing = kAhead;
  if (duration_) {
    // The end is fixed late, so that an error in the rate has little time to add up.
    closing = std::min(kAhead / 4, *duration_ / 10);
    const Seconds left = std::max(*duration_ - elapsed, Seconds());
    const bool knows_rate = rate_ > 0 && !(is_outrun && elapsed < kRateSpan);
    if (knows_rate || left <= closing)
      end = std::max(posted - in_flight_, 0.0) + rate_ * left.count();
  }

  extent_.last = end <= count_after(closing);
  const bool nears_end = end < count_after(kAhead / 2) && count >= count_after(closing);
  if (extent_.last || (count < count_after(kAhead / 2) && !nears_end)) {
    const Seconds ahead = std::min<Seconds>(kAhead, duration_.value_or(kAhead));
    const double wanted =
        std::clamp(std::ceil(std::min(end, count_after(ahead))), 1.0, kMostIterations);
    extent_.count = extent_.last && !duration_
                        ? most_iterations_
                        : std::max(extent_.count, static_cast<std::uint64_t>(wanted));
  }
  const Seconds until_used_up(
      rate_ > 0 ? (static_cast<double>(extent_.count) - count_after({})) / rate_ : 0);
  wait_ = std::clamp(std::min(until_used_up, elapsed) / 2, kShortestWait, kLongestWait);
  return extent_.last || static_cast<double>(extent_.count) != count;
}

bool StretchExtender::end_early() { return !std::exchange(extent_.last, true); }

PeriodicThread::PeriodicThread(std::function<Seconds()> work)
    : thread_([this, work = std::move(work)] {
        for (;;) {
          const Seconds wait = work();
          std::unique_lock lock(mutex_);
          if (ended_.wait_for(lock, wait, [this] { return has_ended_; })) return;
        }
      }) {}

PeriodicThread::~PeriodicThread() {
  {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  ended_.notify_all();
  thread_.join();
}

}  // namespace perftest::run
