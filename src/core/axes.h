// The levels, commands and patterns that a test is made of. Kernels include this file too, so it
// stays free of anything that a device compiler cannot take.
#pragma once

#include <cstdint>

// Each list generates its enumeration, its names and its PERF_SWITCH_* macro (kernel/dispatch.h).
#define PERF_LEVELS(X, ...) X(thread, __VA_ARGS__) X(warp, __VA_ARGS__) X(block, __VA_ARGS__)
#define PERF_COMMANDS(X, ...) \
  X(put, __VA_ARGS__) X(put_multi, __VA_ARGS__) X(put_partial, __VA_ARGS__) X(get, __VA_ARGS__)

#define PERF_ENUMERATOR(name, ...) name,
#define PERF_NAME(name, ...) #name,

namespace perftest {

// Which group of threads issues one operation.
enum class Level : std::uint8_t { PERF_LEVELS(PERF_ENUMERATOR, ) };

// The operation that is measured.
enum class Command : std::uint8_t { PERF_COMMANDS(PERF_ENUMERATOR, ) };

// How operations follow one another.
enum class Pattern : std::uint8_t { ping_pong, stream, one_at_a_time };

// The initiator issues the operations and holds the clock; the target serves or answers them.
enum class Role : std::uint8_t { initiator, target };

// Which of the queues to the peer a batch goes on.
enum class ChannelPolicy : std::uint8_t { single, per_thread, random };

}  // namespace perftest
