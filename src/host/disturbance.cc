#include "host/disturbance.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <string>

#include "host/control_groups.h"
#include "host/thread_times.h"

namespace perftest::host {
namespace {

// A thread waits for a moment each time that it is woken, even on an idle CPU.
constexpr std::chrono::microseconds kWaitOfAWakeUp{100};
// Stands for an involuntary switch where the kernel does not time the waits. A busy task's time
// slice is longer.
constexpr std::chrono::milliseconds kWaitOfASwitch{2};
// Less than this is the kernel's own work, however short the run.
constexpr std::chrono::milliseconds kLeastLoss{1};

// The unit of /proc/stat.
Seconds clock_tick() { return Seconds(1) / static_cast<double>(::sysconf(_SC_CLK_TCK)); }

// A line such as "cpu3 user nice system idle iowait irq softirq steal ..." follows the one for all
// CPUs together.
std::map<unsigned, SchedulerCounters::Cpu> read_cpu_times(const std::filesystem::path& root) {
  std::map<unsigned, SchedulerCounters::Cpu> times;
  std::ifstream lines(root / "proc/stat");
  for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;
    std::istringstream numbers(line.substr(3));
    unsigned cpu = 0;
    std::array<double, 8> ticks{};
    numbers >> cpu;
    for (double& count : ticks) numbers >> count;
    times[cpu] = {.stolen = ticks[7] * clock_tick(),
                  .in_interrupts = (ticks[5] + ticks[6]) * clock_tick()};
  }
  return times;
}

Seconds read_throttled_time(const std::filesystem::path& root) {
  Seconds sum{};
  for (const auto& [folder, is_unified] : control_groups("cpu", root)) {
    const auto count =
        entry_in(folder / "cpu.stat", is_unified ? "throttled_usec" : "throttled_time");
    sum += Seconds(static_cast<double>(count.value_or(0)) * (is_unified ? 1e-6 : 1e-9));
  }
  return sum;
}

Seconds time_waited(const SchedulerCounters::Thread& before,
                    const SchedulerCounters::Thread& after) {
  if (!before.waiting || !after.waiting) {
    return static_cast<double>(after.involuntary_switches - before.involuntary_switches) *
           kWaitOfASwitch;
  }
  const auto wake_ups = static_cast<double>(after.voluntary_switches - before.voluntary_switches);
  return *after.waiting - *before.waiting - wake_ups * kWaitOfAWakeUp;
}

// How much one counter rose on the CPU, among `cpus`, where it rose most.
Seconds largest_rise(Seconds SchedulerCounters::Cpu::*counter, const SchedulerCounters& before,
                     const SchedulerCounters& after, std::span<const unsigned> cpus) {
  Seconds most{};
  for (const unsigned cpu : cpus) {
    if (!before.cpus.contains(cpu) || !after.cpus.contains(cpu)) continue;
    most = std::max(most, after.cpus.at(cpu).*counter - before.cpus.at(cpu).*counter);
  }
  return most;
}

}  // namespace

SchedulerCounters read_scheduler_counters(std::span<const pid_t> threads,
                                          const std::filesystem::path& root) {
  SchedulerCounters counters{std::chrono::steady_clock::now()};
  for (const pid_t thread : threads) {
    const std::filesystem::path folder = root / "proc/self/task" / std::to_string(thread);
    counters.threads.push_back(
        {time_waiting_for_cpu(folder),
         entry_in(folder / "status", "voluntary_ctxt_switches:").value_or(0),
         entry_in(folder / "status", "nonvoluntary_ctxt_switches:").value_or(0)});
  }
  counters.cpus = read_cpu_times(root);
  counters.throttled = read_throttled_time(root);
  return counters;
}

std::optional<Disturbance> find_disturbance(const SchedulerCounters& before,
                                            const SchedulerCounters& after,
                                            std::span<const unsigned> cpus) {
  Seconds waited{};
  std::uint64_t switches = 0;
  for (std::size_t i = 0; i < before.threads.size(); ++i) {
    waited = std::max(waited, time_waited(before.threads[i], after.threads.at(i)));
    switches += after.threads.at(i).involuntary_switches - before.threads[i].involuntary_switches;
  }
  // Over TCP, a thread waits while the kernel handles the row's own packets.
  waited -= largest_rise(&SchedulerCounters::Cpu::in_interrupts, before, after, cpus);
  // The count may rise by one tick for next to no time.
  const Seconds stolen =
      largest_rise(&SchedulerCounters::Cpu::stolen, before, after, cpus) - clock_tick();
  // The kernel adds up the throttled time of all CPUs.
  const Seconds throttled = (after.throttled - before.throttled) /
                            static_cast<double>(std::max<std::size_t>(cpus.size(), 1));

  // A quota or the hypervisor may make threads wait too, so those two are named first.
  const Seconds span = after.time - before.time;
  for (const auto& [cause, lost] : {std::pair{Disturbance::kQuota, throttled},
                                    {Disturbance::kSteal, stolen},
                                    {Disturbance::kSharedCpu, waited}}) {
    if (lost < kLeastLoss || lost < Disturbance::kLeastShare * span) continue;
    return Disturbance{.cause = std::string(cause),
                       .share = std::min(lost / span, 1.0),
                       .involuntary_switches = switches};
  }
  return std::nullopt;
}

}  // namespace perftest::host
