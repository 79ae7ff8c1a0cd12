#include "core/metric.h"

#include "core/units.h"

namespace perftest {

std::string_view key_of(Metric metric) {
  switch (metric) {
    case Metric::bandwidth: return "bandwidth_bytes_per_s";
    case Metric::message_rate: return "messages_per_s";
    case Metric::flop_rate: return "flop_per_s";
    case Metric::latency: return "latency_us.mean";
  }
  return {};
}

std::string format_metric(Metric metric, double value) {
  switch (metric) {
    case Metric::bandwidth: return format_bandwidth(value);
    case Metric::message_rate: return format_rate(value);
    case Metric::flop_rate: return format_flop_rate(value);
    case Metric::latency: return format_time(Seconds(value));
  }
  return {};
}

}  // namespace perftest
