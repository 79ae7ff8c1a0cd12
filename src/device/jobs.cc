#include "device/jobs.h"

#include <algorithm>

namespace perftest::device {
namespace {

// On a GPU a sample is several atomics in global memory, which the next fence waits for.
constexpr std::chrono::nanoseconds kShortestGpuStreamSample{100'000};

constexpr std::chrono::nanoseconds kCheckpoint = std::chrono::milliseconds(50);
constexpr std::size_t kPieceArrays = 5;

}  // namespace

std::uint32_t window_of(const Spec& spec, Role role) {
  const bool deepens = spec.command() == Command::am && spec.pattern == Pattern::stream &&
                       !spec.initiates(role) && spec.verify != Verify::all;
  return deepens ? std::max(spec.outstanding, 128U) : spec.outstanding;
}

bool times_idling(const Assignment& assignment) {
  const Spec& spec = assignment.spec;
  return spec.pattern == Pattern::stream && assignment.role == Role::initiator &&
         !spec.tuning.sleeps && !assignment.config.issues_on_gpu &&
         !assignment.config.stays_in_shared_memory();
}

kernel::Job make_job(const Assignment& assignment, const kernel::Stretch& stretch, Seconds tick) {
  const Spec& spec = assignment.spec;
  kernel::Job job;
  job.pattern = spec.pattern;
  job.role = assignment.role;
  job.checks = spec.verify != Verify::off;
  job.check_all = spec.verify == Verify::all;
  job.bidir = spec.bidir;
  job.is_own_peer = spec.self_endpoint;
  job.wait_until = spec.wait_until;
  job.strided = spec.tuning.stride_bytes > 0;
  // A host thread cannot poll data that lies in a GPU.
  const auto blind = [](const Side& side) {
    return !side.issues_on_gpu() && !side.gpu_backend().empty();
  };
  job.fence = spec.fence || job.strided || blind(spec.initiator) || blind(spec.target);
  job.quiet_each = spec.quiet_each;
  job.scatters = assignment.config.channels.scatter();
  job.times_idling = times_idling(assignment);
  job.senders = spec.senders;
  job.outstanding = window_of(spec, job.role);
  job.fc_window = spec.fc_window.value();
  const auto stream_sample =
      assignment.config.issues_on_gpu ? kShortestGpuStreamSample : kShortestStreamSample;
  job.sample_ticks = static_cast<std::uint64_t>(
      (job.pattern == Pattern::stream ? stream_sample : kShortestLatencySample) / tick);
  job.checkpoint_ticks = static_cast<std::uint64_t>(std::min(kCheckpoint, spec.timeout / 8) / tick);
  job.stretch = stretch;
  job.slicing = assignment.layout.slicing(assignment.role);
  return job;
}

// put_partial names every element, whole and in order.
std::vector<std::uint64_t> piece_table(const Spec& spec) {
  const std::size_t count = spec.pieces.size();
  std::vector<std::uint64_t> table(kPieceArrays * count);
  const std::vector<std::uint64_t> starts = piece_starts(spec, End::source);
  const std::vector<std::uint64_t> landings = piece_starts(spec, End::destination);
  for (std::size_t i = 0; i < count; ++i) {
    table[i] = starts[i];
    table[count + i] = spec.pieces[i];
    table[2 * count + i] = i;
    table[4 * count + i] = landings[i];
  }
  return table;
}

kernel::Pieces pieces_in(const std::uint64_t* table, std::size_t words) {
  const std::size_t count = words / kPieceArrays;
  return {static_cast<std::uint32_t>(count),
          table,
          table + count,
          table + 2 * count,
          table + 3 * count,
          table + 4 * count};
}

}  // namespace perftest::device
