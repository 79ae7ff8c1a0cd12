// Rows run with two ranks, or any other number, as threads.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "app/builtin.h"
#include "core/record.h"
#include "run/context.h"
#include "support/model_transport.h"

namespace perftest::test {

struct Results {
  std::vector<Result> leader;
  std::vector<Result> follower;  // the last rank's
};

// May change each rank's context before it starts.
using Adjust = std::function<void(run::Context&)>;

Results run_rows(std::string_view line, const device::Registry& registry, const Adjust& adjust = {},
                 int ranks = 2);

// The leader's result of the line's one row, having checked that the follower's status agrees.
Result run_row(std::string_view line, const device::Registry& registry = app::builtin_registry(),
               const Adjust& adjust = {});
Result run_row(std::string_view line, Model& model);

// Throws, with the reason, unless the row is ok.
Figures figures_of(const Result& result);

}  // namespace perftest::test
