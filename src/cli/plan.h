// The whole matrix of rows that a command line stands for, validated before any of it runs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command_line.h"
#include "core/system.h"

namespace perftest::cli {

struct Plan {
  std::vector<Row> rows;
  bool is_batch = false;
  bool has_sweep = false;             // some rows differ in nothing but their size
  std::vector<std::string> warnings;  // about options that change no row
};

// Several batch files form a product, the first outermost. A later file overrides an earlier one,
// and any file the command line, but --vary overrides them all. Throws UsageError.
Plan make_plan(const CommandLine& line, const Inventory& inventory);

// One warning if all ranks share memory, and some row therefore ignores a tuning variable. Else
// empty.
std::string warning_on_one_host(const Plan& plan, std::span<const HostInfo> hosts,
                                const Inventory& inventory);

}  // namespace perftest::cli
