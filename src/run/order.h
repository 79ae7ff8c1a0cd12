// What the leading rank tells another between rows.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "core/errors.h"
#include "core/result.h"

namespace perftest::run {

// A rank's share of the CPUs of a machine on which other ranks work too.
struct Berth {
  std::vector<unsigned> cpus;
  std::uint32_t cores = 0;       // so many of those are on different cores
  std::uint32_t neighbours = 1;  // the working ranks on that machine, this one included
  bool crowded = false;          // some of them have to share a CPU
};

// One rank's part in a row.
struct Part {
  RowOptions recipe;
  Berth berth;
  std::optional<HostInfo> peer{};  // with its berth's CPUs; none if all ranks work together
  Role role = Role::initiator;
  bool pools = false;   // the result will be pooled with others, and needs its distribution
  bool traced = false;  // --trace
};

// A part to play, or that there is none and how to exit.
using Order = std::variant<Part, ExitCode>;

}  // namespace perftest::run
