// Rows run with two ranks, or any other number, as threads. Each rank has the real supervisor, and
// the real worker on a thread in place of a process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "app/builtin.h"
#include "control/supervisor.h"
#include "core/progress.h"
#include "core/record.h"
#include "support/model_transport.h"

namespace perftest::test {

struct Results {
  std::vector<Record> leader;
  std::vector<control::Supervisor::EndedTask> follower;  // the last rank's
};

struct RankSettings {
  HostInfo self;

  // These count only on rank 0, whose thread calls the functions.
  bool peer_is_thread = false;  // one worker runs both ranks, as with -l
  std::function<bool()> interrupted = [] { return false; };
  ProgressSink progress{};
  bool shows_interim = false;
  std::function<void(const control::Frame&)> on_frame{};  // to or from any other rank
};

// May change each rank's settings before it starts.
using Adjust = std::function<void(RankSettings&)>;

Results run_rows(std::string_view line, const device::Registry& registry, const Adjust& adjust = {},
                 int ranks = 2);

// The leader's result of the line's one row, having checked that the follower's status agrees.
Record run_row(std::string_view line, const device::Registry& registry = app::builtin_registry(),
               const Adjust& adjust = {});
Record run_row(std::string_view line, Model& model);

struct Latency {
  std::uint64_t samples = 0;
  Seconds mean{}, min{}, p50{}, p90{}, p99{}, p999{}, max{};
};

// A Record's figures, with times as durations. One that the record lacks is 0.
struct Figures {
  std::uint64_t warmup_iterations = 0;
  std::uint64_t iterations = 0;
  std::uint64_t messages = 0;
  std::uint64_t bytes = 0;
  Seconds time{};
  Latency latency{};
};

// Throws, with the reason, unless the row is ok.
Figures figures_of(const Record& record);

// The interval's half-width, as the logarithm of a factor. Throws if the record has no interval.
double margin_in(const Record& record);

}  // namespace perftest::test
