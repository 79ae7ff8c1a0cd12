#include "analysis/limits.h"

#include <fmt/format.h>

#include <vector>

#include "core/text.h"
#include "core/units.h"

namespace perftest::analysis {

std::string limits_missed(const Record& record, const Limits& limits) {
  if (!record.is_ok()) return {};
  std::vector<std::string> missed;
  const std::optional<double>& bandwidth = record.bandwidth_bytes_per_s;
  if (limits.min_bytes_per_s && bandwidth && *bandwidth < *limits.min_bytes_per_s) {
    missed.push_back(fmt::format("the bandwidth, {}, is below --min-bw {}",
                                 format_bandwidth(*bandwidth),
                                 format_bandwidth(*limits.min_bytes_per_s)));
  }
  if (limits.max_latency && record.latency_us) {
    const std::chrono::duration<double, std::micro> mean(record.latency_us->mean);
    if (mean > *limits.max_latency) {
      missed.push_back(fmt::format("the mean latency, {}, is above --max-lat {}", format_time(mean),
                                   format_time(*limits.max_latency)));
    }
  }
  return join(missed, "; ");
}

}  // namespace perftest::analysis
