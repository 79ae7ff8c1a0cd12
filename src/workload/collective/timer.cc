#include "workload/collective/timer.h"

#include <algorithm>
#include <stdexcept>

#include "device/jobs.h"
#include "device/reports.h"
#include "host/thread_times.h"
#include "kernel/timed_loop.h"

namespace perftest::workload {
namespace {

using std::chrono::steady_clock;

// How many calls run back to back in each stretch of warm-up.
constexpr std::uint64_t kUnhinderedCalls = 4;

}  // namespace

CollectiveTimer::CollectiveTimer(const Setup& setup, const Spec& spec, device::CollectiveCall& call,
                                 CollectiveBuffers& buffers)
    : monitor_(setup.monitor),
      spec_(spec),
      call_(call),
      buffers_(buffers),
      is_crowded_(setup.part.cpus.crowded),
      runs_back_to_back_(!spec.pipelined && spec.verify != Verify::all &&
                         (spec.with_counts || !spec.test->collective.value().moves_data())),
      note_progress_([this] { monitor_.count_activity(); }) {}

void CollectiveTimer::reset() {
  if (resets_++ == 0) buffers_.fill(buffers_.layout().slots);
  histogram_.front() = {};
  times_ = {.unhindered_call = times_.unhindered_call};
}

StretchResult CollectiveTimer::run(const kernel::Stretch& stretch) {
  const std::uint64_t ticks_before = histogram_.front().ticks;
  // The first call would otherwise be timed as waiting for the last rank to start.
  call_.barrier();
  const Seconds off_cpu_before = time_off_cpu();
  const auto start = steady_clock::now();
  time_calls(stretch);
  const auto end = steady_clock::now();
  const Seconds off_cpu = time_off_cpu() - off_cpu_before;
  // A rank that waits for the next stretch lets its library make no progress, which the others'
  // last call may need.
  call_.barrier();
  if (fault_) throw std::runtime_error(*fault_);

  const std::uint64_t ticks = std::max<std::uint64_t>(histogram_.front().ticks - ticks_before, 1);
  const Seconds in_calls = clock_.clock.tick() * static_cast<double>(ticks);
  const Seconds whole = std::max<Seconds>(end - start, in_calls);
  times_.whole += whole;
  times_.in_calls += in_calls;
  times_.off_cpu += std::max(off_cpu, Seconds());
  return {.time = in_calls, .end = end, .untimed = whole - in_calls};
}

void CollectiveTimer::time_calls(const kernel::Stretch& stretch) {
  const auto ticks_in = [&](Seconds time) {
    return static_cast<std::uint64_t>(time / clock_.clock.tick());
  };
  const std::uint64_t sample_ticks =
      clock_.clock.sample_ticks(ticks_in(device::kShortestLatencySample));
  const std::uint64_t progress_ticks = ticks_in(std::chrono::milliseconds(10));
  const bool checks_all = spec_.verify == Verify::all;
  const bool checks_last = spec_.verify == Verify::last && stretch.last;
  const bool is_warm_up = resets_ == 1;
  const bool probes = is_warm_up && stretch.count >= kUnhinderedCalls && !spec_.pipelined;

  std::uint64_t unreported_ticks = 0;
  const std::uint64_t all = stretch.count - (probes ? kUnhinderedCalls : 0);
  for (std::uint64_t left = all; left > 0;) {
    const std::uint64_t count = next_group(left, checks_last);
    const bool is_checked = checks_all || (checks_last && count == left);
    const std::uint64_t ticks = time_group(count, is_checked, left < all && !runs_back_to_back_);
    // The ranks' groups may differ, but their graphs must not.
    if (runs_back_to_back_ && !spec_.graph && count == back_to_back_group_) {
      back_to_back_group_ = kernel::next_sample_iterations(count, ticks, sample_ticks);
    }
    left -= count;
    if (checks_all) {
      // The others' calls may need this rank's library to make progress.
      call_.barrier();
      if (!fault_) fault_ = buffers_.first_fault();
    }
    monitor_.count_activity();
    unreported_ticks += ticks;
    if (unreported_ticks < progress_ticks) continue;
    monitor_.note_progress();
    unreported_ticks = 0;
  }
  if (probes) time_unhindered_calls(kUnhinderedCalls);
}

// A checked call that ends the run is a group of its own, unless the definition forbids that. In
// place, it must be: a second call would work on the first one's result.
std::uint64_t CollectiveTimer::next_group(std::uint64_t left, bool ends_run) const {
  const std::uint64_t usual = spec_.pipelined      ? kPipelinedCalls
                              : runs_back_to_back_ ? back_to_back_group_
                                                   : 1;
  const bool keeps_last_apart = ends_run && left > 1 && (!spec_.pipelined || spec_.in_place);
  return std::min(usual, left - (keeps_last_apart ? 1 : 0));
}

// Returns the ticks that the calls took.
std::uint64_t CollectiveTimer::time_group(std::uint64_t count, bool is_checked,
                                          bool starts_together) {
  device::Calls calls = buffers_.calls(count);
  if (count > 1 && !runs_back_to_back_) calls.after_each = &note_progress_;
  const bool was_prepared = call_.prepare(calls);
  if (is_checked) {
    // No rank's earlier call is still reading or writing these buffers after this.
    if (spec_.verify != Verify::all || was_prepared) call_.barrier();
    buffers_.fill(count);
  }
  if (starts_together || is_checked || was_prepared) call_.barrier();

  const std::uint64_t start = clock_.now();
  call_.run(calls);
  const std::uint64_t ticks = std::max(clock_.now(), start) - start;
  histogram_.front().record(clock_, ticks, count);
  return ticks;
}

// A rank that is late after each barrier cannot slow these calls, but a slow network can.
void CollectiveTimer::time_unhindered_calls(std::uint64_t count) {
  const std::uint64_t ticks = time_group(count, false, true);
  const Seconds each =
      clock_.clock.tick() * static_cast<double>(ticks) / static_cast<double>(count);
  times_.unhindered_call = std::min(times_.unhindered_call.value_or(each), each);
}

// Since some time in the past. Where ranks share CPUs, waiting for one's turn does not count.
Seconds CollectiveTimer::time_off_cpu() const {
  const std::optional<Seconds> waiting = is_crowded_ ? host::time_waiting_for_cpu() : Seconds();
  if (!waiting) return {};
  return steady_clock::now().time_since_epoch() - host::time_on_cpu() - *waiting;
}

Distribution CollectiveTimer::latencies() const {
  const Seconds sampled = clock_.clock.tick() * static_cast<double>(histogram_.front().ticks);
  return device::distribution_of(device::combine(histogram_, sampled), spec_.latency_kind());
}

Distribution CollectiveTimer::take_recent_latencies() {
  return recent_.take(histogram_.front(), clock_.clock.tick(), spec_.latency_kind());
}

}  // namespace perftest::workload
