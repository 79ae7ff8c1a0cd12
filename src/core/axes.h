// The levels, commands and patterns that a test is made of. Kernels include this file too, so it
// stays free of anything that a device compiler cannot take.
#pragma once

#include <cstdint>

// Each list generates its enumeration, its names and its PERF_SWITCH_* macro (kernel/dispatch.h).
#define PERF_LEVELS(X, ...) X(thread, __VA_ARGS__) X(warp, __VA_ARGS__) X(block, __VA_ARGS__)
// clang-format off
#define PERF_COMMANDS(X, ...) \
  X(put, __VA_ARGS__) X(put_multi, __VA_ARGS__) X(put_partial, __VA_ARGS__) X(get, __VA_ARGS__) \
  X(add, __VA_ARGS__) X(fadd, __VA_ARGS__) X(swap, __VA_ARGS__) X(cswap, __VA_ARGS__) \
  X(tag, __VA_ARGS__) X(tag_sync, __VA_ARGS__) X(am, __VA_ARGS__) X(stream, __VA_ARGS__)
// clang-format on

#define PERF_ENUMERATOR(name, ...) name,
#define PERF_NAME(name, ...) #name,

namespace perftest {

// Which group of threads issues one operation.
enum class Level : std::uint8_t { PERF_LEVELS(PERF_ENUMERATOR, ) };

// The operation that is measured.
enum class Command : std::uint8_t { PERF_COMMANDS(PERF_ENUMERATOR, ) };

// A set of commands, one bit each.
using Commands = std::uint32_t;

template <Command... kMembers>
inline constexpr Commands kSetOf = ((1U << static_cast<unsigned>(kMembers)) | ...);

template <Command kCommand, Commands kSet>
inline constexpr bool kIsIn = (kSetOf<kCommand> & kSet) != 0;

constexpr bool is_in(Command command, Commands set) {
  return (set >> static_cast<unsigned>(command) & 1U) != 0;
}

// Each element of -s goes as a put of its own.
inline constexpr Commands kPiecewise = kSetOf<Command::put_multi, Command::put_partial>;
inline constexpr Commands kPuts = kSetOf<Command::put> | kPiecewise;
inline constexpr Commands kCopies = kPuts | kSetOf<Command::get>;
inline constexpr Commands kAtomics =
    kSetOf<Command::add, Command::fadd, Command::swap, Command::cswap>;
inline constexpr Commands kOneSided = kCopies | kAtomics;
inline constexpr Commands kTagged = kSetOf<Command::tag, Command::tag_sync>;
inline constexpr Commands kTwoSided = kTagged | kSetOf<Command::am, Command::stream>;
// Data comes to the issuer, so a completion shows that it has arrived.
inline constexpr Commands kFetches =
    kSetOf<Command::get, Command::fadd, Command::swap, Command::cswap>;
// Each message leaves a counter at the peer one higher.
inline constexpr Commands kCounting = kPiecewise | kAtomics;

// How operations follow one another.
enum class Pattern : std::uint8_t { ping_pong, stream, one_at_a_time };

// The initiator issues the operations and holds the clock; the target serves or answers them.
enum class Role : std::uint8_t { initiator, target };

// Which of the queues to the peer a batch goes on.
enum class ChannelPolicy : std::uint8_t { single, per_thread, random };

}  // namespace perftest
