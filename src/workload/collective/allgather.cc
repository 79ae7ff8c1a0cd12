#include "workload/collective/allgather.h"

#include <fmt/format.h>

#include <algorithm>

#include "device/cpu/group.h"
#include "kernel/cursor.h"
#include "kernel/timed_loop.h"
#include "workload/payload.h"

namespace perftest::workload {
namespace {

workload::Payload payload_of(int rank) {
  return {Role::initiator, static_cast<std::uint32_t>(rank)};
}

// Calls `step(part, position)` on a few megabytes at a time.
template <class Step>
void in_steps(std::span<std::byte> all, const device::GoOn& go_on, Step step) {
  constexpr std::uint64_t kMostBytes = 8 * kMiB;
  for (std::uint64_t done = 0; done < all.size() && go_on(); done += kMostBytes) {
    step(all.subspan(done, std::min(kMostBytes, all.size() - done)), done);
  }
}

}  // namespace

Allgather::Allgather(const device::WorkloadConfig& share)
    : bytes(share.spec.size_bytes),
      rank(share.config.rank),
      ranks(share.ranks),
      source_(bytes + kernel::kEvenLapShift),
      gathered_(bytes * static_cast<std::uint64_t>(ranks)) {}

std::span<std::byte> Allgather::part_of(int whose) const {
  return {gathered_.data() + bytes * static_cast<std::uint64_t>(whose), bytes};
}

void Allgather::reset(std::uint32_t /*thread*/, const device::GoOn& go_on) {
  in_steps({source_.data(), bytes + kernel::kEvenLapShift}, go_on,
           [&](std::span<std::byte> part, std::uint64_t at) { payload_of(rank).write(part, at); });
  for (int whose = 0; whose < ranks; ++whose) {
    in_steps(part_of(whose), go_on, [&](std::span<std::byte> part, std::uint64_t at) {
      payload_of(whose).write(part, kernel::kResetShift + at);
    });
  }
  histogram_.front() = {};
}

// As in the other tests, the final message starts elsewhere in the source than all earlier ones.
void Allgather::run(std::uint32_t /*thread*/, const kernel::Stretch& stretch,
                    const device::GoOn& go_on) {
  const cpu::Group group;
  const auto ticks_in = [&](Seconds time) {
    return static_cast<std::uint64_t>(time / group.clock.tick());
  };
  const std::uint64_t sample_ticks = ticks_in(std::chrono::nanoseconds(500));
  const std::uint64_t pause_ticks = ticks_in(std::chrono::milliseconds(10));
  const std::uint64_t ordinary = stretch.count - (stretch.last ? 1 : 0);

  std::uint64_t previous = group.now();
  std::uint64_t paused = previous;
  for (std::uint64_t done = 0; done < stretch.count;) {
    const bool is_final = done == ordinary;
    const std::uint64_t count = is_final ? 1 : std::min(sample_iterations_, ordinary - done);
    gather(source_.data() + (is_final ? kernel::kFinalShift : kernel::kEvenLapShift),
           gathered_.data(), count, go_on);
    const std::uint64_t now = std::max(group.now(), previous);
    histogram_.front().record(group, now - previous, count);
    if (count == sample_iterations_) {
      sample_iterations_ = kernel::next_sample_iterations(count, now - previous, sample_ticks);
    }
    previous = now;
    done += count;
    if (now - paused < pause_ticks) continue;
    if (!go_on()) return;
    paused = now;
  }
}

void Allgather::check(std::uint32_t /*thread*/, std::uint64_t /*iterations*/,
                      const device::GoOn& go_on) {
  for (int whose = 0; whose < ranks; ++whose) {
    in_steps(part_of(whose), go_on, [&](std::span<std::byte> part, std::uint64_t at) {
      if (const auto wrong = payload_of(whose).first_difference(part, kernel::kFinalShift + at)) {
        throw std::runtime_error(
            fmt::format("wrong data from rank {} at offset {}", whose, at + *wrong));
      }
    });
  }
}

std::optional<device::Samples> Allgather::samples() const {
  return device::combine(histogram_,
                         cpu::Clock::get().tick() * static_cast<double>(histogram_.front().ticks));
}

}  // namespace perftest::workload
