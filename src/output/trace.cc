#include "output/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/record_json.h"

namespace perftest::output {

std::string trace_text(std::span<const HostInfo> hosts, std::span<const TraceSpan> spans) {
  std::string text = R"({"displayTimeUnit": "ns", "traceEvents": [)";
  const char* separator = "\n";
  // Process 0 would be taken for the idle task.
  const auto add = [&](int rank, Json event) {
    event["pid"] = event["tid"] = std::int64_t{rank} + 1;
    text += std::exchange(separator, ",\n") + to_one_line(event);
  };
  for (const HostInfo& host : hosts) {
    for (const char* kind : {"process_name", "thread_name"}) {
      add(host.rank, {{"name", kind},
                      {"ph", "M"},
                      {"args", {{"name", fmt::format("rank {} on {}", host.rank, host.name)}}}});
    }
  }

  // An enclosing span comes before those inside it.
  std::vector<TraceSpan> sorted(spans.begin(), spans.end());
  std::ranges::sort(sorted, [](const TraceSpan& left, const TraceSpan& right) {
    return std::tie(left.start_ns, right.length_ns) < std::tie(right.start_ns, left.length_ns);
  });
  for (const TraceSpan& span : sorted) {
    const std::uint64_t since = static_cast<std::uint64_t>(span.start_ns) -
                                static_cast<std::uint64_t>(sorted.front().start_ns);
    Json event{{"name", span.name},
               {"ph", "X"},
               {"ts", static_cast<double>(since) / 1e3},
               {"dur", static_cast<double>(span.length_ns) / 1e3}};
    if (span.iterations > 0) event["args"] = {{"iterations", span.iterations}};
    add(span.rank, std::move(event));
  }
  return text + "\n]}\n";
}

}  // namespace perftest::output
