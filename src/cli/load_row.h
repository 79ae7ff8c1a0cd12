// The row that the options of --load stand for.
#pragma once

#include "cli/parser.h"

namespace perftest::cli {

// The load runs until it is interrupted, and has the row's --timeout and --disable-p2p. Adds to
// `warnings` the options that have no effect. Throws UsageError.
Row make_load_row(const Spec& row, Parser& parser, const Inventory& inventory,
                  std::vector<std::string>& warnings);

}  // namespace perftest::cli
