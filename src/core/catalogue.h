// The table of tests, which drives parsing, help, --list and validation.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/axes.h"

namespace perftest {

// What one latency sample spans.
enum class LatencyKind : std::uint8_t { half_round_trip, round_trip, completion, issue_interval };

// Who takes part in a test, and what they do.
enum class Work : std::uint8_t {
  transfer,  // two ranks
  hello,     // each rank with the next
  // All ranks at once.
  allgather,
  saxpy,
  fma_chains
};

// The ranks that run a test together.
enum class Participants : std::uint8_t {
  pair,  // two, chosen by the row's Pairing
  ring,  // each with the next, one pair after another, as one result
  all
};

struct TestInfo {
  std::string_view name;
  std::string_view aliases;  // further names, separated by spaces
  Command command;
  Pattern pattern;  // one at a time becomes a stream if -O is above 1
  std::uint32_t default_window;
  std::string_view summary;
  Work work = Work::transfer;
  int ranks_needed = 2;
  Participants participants = Participants::pair;
  bool has_transport = true;  // false if the ranks compute, and move nothing between them

  bool computes() const { return work == Work::saxpy || work == Work::fma_chains; }
  bool is_collective() const { return computes() || work == Work::allgather; }
  // Whether it is a transfer between two ranks, by one of these commands.
  bool uses(Commands set) const { return work == Work::transfer && is_in(command, set); }
};

std::span<const TestInfo> catalogue();

struct NamedTest {
  const TestInfo* test;
  std::string_view transport;  // "ucp" for ucp_put_lat and its kin, else empty
  bool takes_window;           // under this name -O applies, if need be by making a stream of it
};

// Finds a test by its name or an alias, in any letter case. Throws UsageError, with the nearest
// name, if there is none.
NamedTest find_test(std::string_view name);

std::string_view name_of(Level level);
std::string_view name_of(LatencyKind kind);

}  // namespace perftest
