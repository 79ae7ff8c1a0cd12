// One validated measurement, as the user asked for it.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/axes.h"
#include "core/catalogue.h"

namespace perftest {

enum class Verify : std::uint8_t { last, all, off };

std::string_view name_of(Verify verify);

inline constexpr std::uint32_t kMaxOutstanding = 4096;
inline constexpr std::chrono::seconds kDefaultTimeout{30};

struct Spec {
  std::string name;
  const TestInfo* test = nullptr;
  std::string transport = "ucp";
  std::string backend = "cpu";
  bool disable_p2p = false;

  Level level = Level::thread;
  std::uint32_t threads = 1;  // in each block
  std::uint32_t blocks = 1;
  std::uint32_t senders = 1;  // the groups at `level` that have something to send
  bool split = false;

  std::uint64_t size_bytes = 8;
  std::uint64_t working_set_bytes = 0;
  std::uint32_t outstanding = 1;
  std::optional<std::uint32_t> fc_window;  // at most `outstanding`; else the transport's default

  std::optional<std::uint64_t> iterations;  // 0: until interrupted
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uint64_t> warmup_iterations;
  std::chrono::nanoseconds timeout = kDefaultTimeout;

  Verify verify = Verify::last;
  bool fence = false;
  bool quiet_each = false;
};

// A row as text: the long names of its options, with their values. A peer makes its own Spec from
// this, and so validates it like any other input.
struct Recipe {
  std::string name;
  std::vector<std::pair<std::string, std::string>> options;
};

// The bytes that `sender` moves in one operation. Under --split the first senders carry the
// remainder, one byte each.
std::uint64_t share_bytes(const Spec& spec, std::uint32_t sender);

// The bytes that all senders together move one way in one iteration.
std::uint64_t iteration_bytes(const Spec& spec);

}  // namespace perftest
