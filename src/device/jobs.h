// What the kernels of any backend are given for one stretch of a measurement.
#pragma once

#include <cstdint>
#include <vector>

#include "device/senders.h"

namespace perftest::device {

// A sample costs about 15 ns. In a stream that must not show; where each operation's own latency
// is the point, it is worth a few percent to time everything that crosses a network singly.
inline constexpr std::chrono::nanoseconds kShortestStreamSample{4000};
inline constexpr std::chrono::nanoseconds kShortestLatencySample{500};

// A receiver of active messages keeps more posted than -O, or most would find none waiting.
std::uint32_t window_of(const Spec& spec, Role role);

// Leaves the job's pointers unset.
kernel::Job make_job(const Assignment& assignment, const kernel::Stretch& stretch, Seconds tick);

// The arrays of kernel::Pieces end to end, and the same once they are where the senders can read.
std::vector<std::uint64_t> piece_table(const Spec& spec);
kernel::Pieces pieces_in(const std::uint64_t* table, std::size_t words);

}  // namespace perftest::device
