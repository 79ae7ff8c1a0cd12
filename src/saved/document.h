// A saved JSON document as plain data. Its text holds no control characters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace perftest::saved {

// What ran, as text by key. settings.h knows the keys.
using Settings = std::map<std::string, std::string, std::less<>>;

struct Interval {
  double low = 0;
  double high = 0;

  bool operator==(const Interval&) const = default;
};

// In microseconds. A figure that the file lacks is 0.
struct LatencyFigures {
  std::string kind;
  std::uint64_t samples = 0;
  double mean = 0, min = 0, p50 = 0, p90 = 0, p99 = 0, p999 = 0, max = 0;
  std::optional<double> percentile_rank;
  double percentile = 0;
};

// Of the headline figure, in its unit.
struct AcrossRanks {
  double min = 0, mean = 0, max = 0;
  std::optional<std::uint64_t> slowest_rank;
  std::string slowest_host;
};

// What one rank received in `hello`.
struct Greeting {
  std::uint64_t rank = 0;
  std::uint64_t from = 0;
  std::string value;
};

struct Row {
  std::string name;
  std::string test;
  std::string transport;
  std::string path;
  std::optional<std::uint64_t> size_bytes;
  std::vector<std::uint64_t> ranks;
  Settings settings;  // includes the test, the transport, the size and the ranks

  std::string status;
  std::string reason;
  std::string limit_missed;
  std::vector<std::string> notes;

  std::uint64_t rounds = 1;
  std::optional<double> bandwidth_bytes_per_s;
  std::optional<double> messages_per_s;
  std::optional<double> flop_per_s;
  std::optional<LatencyFigures> latency_us;
  std::optional<Interval> interval;
  std::string interval_metric;
  std::optional<AcrossRanks> across_ranks;
  std::vector<Greeting> greetings;

  bool is_ok() const { return status == "ok"; }
  bool has_failed() const { return status == "failed"; }
  bool is_timed() const { return test != "hello"; }
  bool is_one_of_all_pairs() const { return settings.contains("all_pairs") && ranks.size() == 2; }
};

// One of the document's `verdicts`: a slow link or rank.
struct Finding {
  std::string name;
  std::optional<std::uint64_t> size_bytes;
  std::string text;
};

using ByRank = std::map<std::uint64_t, std::string>;

struct Document {
  std::string file;
  std::string version;
  std::string started;
  std::string launch;
  ByRank hosts;
  std::map<std::string, ByRank> facts;  // all else that is known of the ranks, by topic
  std::vector<Row> rows;
  std::vector<Finding> findings;
};

}  // namespace perftest::saved
