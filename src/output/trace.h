// The file of --trace, in the JSON trace event format that Perfetto reads.
#pragma once

#include <span>
#include <string>

#include "core/record.h"
#include "core/trace.h"

namespace perftest::output {

// Each rank is a process with one track.
std::string trace_text(std::span<const HostInfo> hosts, std::span<const TraceSpan> spans);

}  // namespace perftest::output
