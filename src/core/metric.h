// The kinds of figure by which a row is judged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perftest {

enum class Metric : std::uint8_t { latency, bandwidth, message_rate, flop_rate };

// Where a result's JSON has it, as `interval.metric` says.
std::string_view key_of(Metric metric);

// With its unit. The value is in seconds, or in bytes, messages or flops a second.
std::string format_metric(Metric metric, double value);

}  // namespace perftest
