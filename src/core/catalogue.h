// The table of tests, which drives parsing, help, --list and validation.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/axes.h"

namespace perftest {

// What one latency sample spans.
enum class LatencyKind : std::uint8_t { half_round_trip, round_trip, completion, issue_interval };

struct TestInfo {
  std::string_view name;
  std::string_view aliases;  // further names, separated by spaces
  Command command;
  Pattern pattern;
  LatencyKind latency_kind;
  std::uint32_t default_window;
  int ranks_needed;
  std::string_view summary;

  // Whether the elements of -s a,b,c go as puts of their own.
  bool is_piecewise() const {
    return command == Command::put_multi || command == Command::put_partial;
  }
};

std::span<const TestInfo> catalogue();

struct NamedTest {
  const TestInfo* test;
  std::string_view transport;  // "ucp" for ucp_put_lat and its kin, else empty
};

// Finds a test by its name or an alias, in any letter case. Throws UsageError, with the nearest
// name, if there is none.
NamedTest find_test(std::string_view name);

std::string_view name_of(Level level);
std::string_view name_of(LatencyKind kind);

}  // namespace perftest
