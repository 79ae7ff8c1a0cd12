#include "workload/monitor.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "device/cpu/group.h"

namespace perftest::workload {

Monitor::Monitor(std::function<void()> on_stop, std::function<void()> on_progress)
    : on_stop_(std::move(on_stop)), on_progress_(std::move(on_progress)) {}

bool Monitor::go_on() {
  count_activity();
  if (on_progress_) on_progress_();
  return !is_stopped();
}

void Monitor::note_progress() {
  if (!go_on()) throw_if_stopped();
}

void Monitor::watch_senders(std::span<const kernel::Report> reports, std::uint64_t* stop_word) {
  const std::lock_guard lock(mutex_);
  reports_ = reports;
  stop_word_ = stop_word;
}

void Monitor::stop(std::exception_ptr error) {
  {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = std::move(error);
    is_stopped_ = true;
    if (stop_word_ != nullptr) cpu::Group::store(stop_word_, 1);
  }
  if (on_stop_) on_stop_();
}

void Monitor::throw_if_stopped() const {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
}

// An extension may overtake the stretch's first plan, and never makes the stretch shorter.
void Monitor::extend_stretch(const StretchPlan& extent) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t word = 2 * extent.count + (extent.last ? 1 : 0);
  if (extent_ % 2 == 0 && word > extent_) extent_ = word;
}

StretchPlan Monitor::extent() const {
  const std::uint64_t word = extent_;
  return {word / 2, word % 2 == 1};
}

bool Monitor::has_moved(std::chrono::steady_clock::time_point now) {
  const std::lock_guard lock(mutex_);
  std::uint64_t activity = host_activity_;
  for (const kernel::Report& report : reports_) {
    activity += cpu::Group::load(&report.progress) + cpu::Group::load(&report.activity);
  }
  if (std::exchange(seen_activity_, activity) != activity) last_moved_ = now;
  return now - last_moved_ <= silence_.load();
}

std::uint64_t Monitor::iterations() const {
  const std::lock_guard lock(mutex_);
  std::uint64_t least = reports_.empty() ? 0 : std::numeric_limits<std::uint64_t>::max();
  for (const kernel::Report& report : reports_) {
    least = std::min(least, cpu::Group::load(&report.progress));
  }
  return least;
}

}  // namespace perftest::workload
