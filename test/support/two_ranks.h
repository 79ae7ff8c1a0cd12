// Both ranks as threads, over the in-memory bootstrap.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "app/builtin.h"
#include "core/result.h"
#include "run/context.h"
#include "support/model_transport.h"

namespace perftest::test {

struct Outcome {
  std::vector<Result> leader;
  std::vector<Result> follower;
};

// May change each rank's context before it starts.
using Adjust = std::function<void(run::Context&)>;

Outcome run_rows(std::string_view line, const backend::Registry& registry,
                 const Adjust& adjust = {});

// The leader's result of the line's one row, having checked that the follower's status agrees.
Result run_row(std::string_view line, const backend::Registry& registry = app::builtin_registry(),
               const Adjust& adjust = {});
Result run_row(std::string_view line, Model& model);

// Throws, with the reason, unless the row is ok.
Figures figures_of(const Result& result);

}  // namespace perftest::test
