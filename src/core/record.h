// One result, whether it is planned, just measured, sent between ranks or read from a file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/resolution.h"
#include "core/spec.h"
#include "core/system.h"

namespace perftest {

enum class RowStatus : std::uint8_t { planned, ok, skipped, failed };

enum class Note : std::uint8_t {
  cache_resident,
  oversubscribed,
  unstable,
  interrupted,
  grouped,
  outlier,
  emulated,
  retransmits,
  idle_rail,
  unordered,
  issuer_bound,
  remote_numa,
  coarse_timer,
  clock_changed,
  disturbed,
  best,
  tied,
  below_rate
};

std::string_view name_of(RowStatus status);
std::string_view name_of(Note note);
std::string_view meaning_of(Note note);

// What one rank of hello read.
struct Greeting {
  int rank = 0;
  int from = 0;
  std::int64_t value = 0;
};

// In microseconds.
struct LatencyFigures {
  std::string kind;
  std::uint64_t samples = 0;
  double mean = 0, min = 0, p50 = 0, p90 = 0, p99 = 0, p999 = 0, max = 0;
  std::optional<double> percentile_rank{};  // of -R
  double percentile = 0;
};

// The 95% confidence interval of the headline figure, in that figure's unit.
struct Interval {
  static constexpr std::string_view kRun = "run";  // the noise inside one set of processes
  static constexpr std::string_view kProcesses = "processes";  // over rounds in fresh processes

  std::string metric;
  double low = 0;
  double high = 0;
  std::string scope{};  // empty in results of the first release, whose intervals are all of one run
};

// What took the CPU from a row's threads, on the rank that lost most.
struct Disturbance {
  static constexpr std::string_view kSharedCpu = "shared_cpu";
  static constexpr std::string_view kSteal = "steal";
  static constexpr std::string_view kQuota = "cpu_quota";
  // A row that loses less of its time is not noted.
  static constexpr double kLeastShare = 0.1;

  std::string cause;
  int rank = 0;
  std::string host{};
  double share = 0;  // of the time from the end of warm-up to that of the timed run
  std::uint64_t involuntary_switches = 0;
};

// Such as "rank 0 on node1 lost 50% of the time to another task on its CPU".
std::string describe(const Disturbance& disturbance);

// One rank's own headline figure.
struct RankFigure {
  int rank = 0;
  std::string host;
  double value = 0;
};

// The spread of the ranks' headline figures.
struct RankSummary {
  double min = 0, mean = 0, max = 0;
  std::optional<int> slowest_rank{};
  std::string slowest_host{};
};

// The one rank that kept the others waiting in a collective.
struct Straggler {
  int rank = 0;
  std::string host;
  double share = 0;  // of the run's time
};

// What the system counted on one network device of a rank during the row.
struct DeviceTraffic {
  int rank = 0;
  std::string name;
  std::uint64_t sent_bytes = 0;
  std::uint64_t received_bytes = 0;
  std::map<std::string, std::uint64_t> errors{};  // by the counter's name; only those that rose
};

// The latencies of one point of a series, in microseconds.
struct Percentiles {
  std::uint64_t iterations = 0;
  double p50 = 0, p90 = 0, p99 = 0, p999 = 0, max = 0;
};

// One interval of --every.
struct Point {
  double start_s = 0;  // since the start of the timed run
  double seconds = 0;
  double value = 0;                          // the headline figure
  std::optional<Percentiles> percentiles{};  // if that is a latency
  std::optional<double> worst{};  // of a point that stands for several: the worst of their values
};

// The background traffic of --load, and what it did to the row.
struct Load {
  // Only a row that is ok has these.
  struct Figures {
    LatencyFigures idle;
    double idle_bandwidth_bytes_per_s = 0;
    double slowdown_mean = 0;
    double slowdown_p99 = 0;
    double bandwidth_bytes_per_s = 0;  // of the load itself, over all its ranks
    std::string pattern{};
    std::vector<int> ranks{};
    bool shares_cpus = false;
  };

  std::string options;
  std::optional<Figures> figures{};
};

// Each member is a key of a result in docs/schema.json, under the same name and in the same unit.
// A key that does not apply is empty, false or has no value. A member is saved, read, printed and
// matched through its entry in core/fields.cc.
struct Record : PlainSettings {
  // What ran.
  std::string name;
  std::string test;
  std::string transport;
  std::string backend;
  std::string memory;
  std::string level;
  std::string type;
  std::string op;
  std::optional<std::uint64_t> root;
  std::optional<std::uint64_t> size;
  std::vector<std::uint64_t> elements;
  std::optional<std::uint64_t> senders;
  std::optional<std::uint64_t> threads;
  std::optional<std::uint64_t> blocks;
  std::optional<std::uint64_t> outstanding;
  std::optional<std::uint64_t> fc_window;
  std::optional<std::uint64_t> channels;
  std::string channel_policy;
  std::optional<std::uint64_t> channel_seed;
  std::optional<std::uint64_t> working_set;
  std::map<std::string, std::string> options;
  bool disable_p2p = false;
  bool self_sized = false;
  bool multi_pair = false;
  bool all_pairs = false;
  bool to_itself = false;
  std::optional<Load> load;

  // The result's place in a sweep of --vary, and in a comparison of --ab.
  std::map<std::string, std::string> varied;
  std::optional<std::uint64_t> varied_group;
  std::string ab_side;
  std::optional<std::uint64_t> ab_pair;

  // The result's place in a run of --accept.
  std::string stage;
  std::string rail;
  std::optional<std::uint64_t> gpu_index;  // among the GPUs that the rank sees

  // Where and when it ran.
  std::string path;
  std::vector<int> ranks;
  std::vector<std::string> hosts;           // for each of `ranks`
  std::vector<std::vector<unsigned>> cpus;  // for each of `ranks`
  std::vector<GpuInfo> gpus;                // a result's JSON has only their indices
  std::string started;

  // How it went.
  RowStatus status = RowStatus::planned;
  std::string reason;
  std::string verified;
  std::string limit_missed;
  std::vector<std::string> notes;

  // The figures of a row that is ok. A planned row has the first three, if they were asked for.
  std::optional<std::uint64_t> warmup_iterations;
  std::optional<std::uint64_t> iterations;
  std::optional<double> duration_s;
  std::optional<std::uint64_t> rounds;
  std::optional<std::uint64_t> messages;
  std::optional<std::uint64_t> bytes;
  std::optional<double> seconds;
  std::optional<double> bandwidth_bytes_per_s;
  std::optional<double> messages_per_s;
  std::optional<double> flop_per_s;
  std::optional<std::uint64_t> total_size;
  std::optional<double> algbw_bytes_per_s;
  std::optional<double> busbw_bytes_per_s;
  std::optional<LatencyFigures> latency_us;
  std::optional<Interval> interval;
  std::optional<RankSummary> across_ranks;
  std::vector<RankFigure> per_rank;
  std::optional<Straggler> straggler;
  std::optional<Disturbance> disturbance;
  std::vector<double> per_round;
  std::vector<double> per_round_p50_us;
  std::vector<double> per_round_p99_us;
  std::vector<Greeting> values;
  std::vector<DeviceTraffic> devices;

  // From --every. A row keeps the points that it has, however it ends.
  std::optional<double> every_s;
  std::string series_metric;  // the key of the figure in their `value`
  std::vector<Point> series;

  bool is_ok() const { return status == RowStatus::ok; }
  // Whether this is the result of one ordered pair under --all-pairs.
  bool is_one_of_all_pairs() const { return all_pairs && ranks.size() == 2; }

  bool has_note(Note note) const;
  // Keeps the notes in the order of the enumeration, each once.
  void add_note(Note note);
  void remove_note(Note note);
};

// A planned result, with only those settings that the Spec fixes.
Record record_of(const Spec& spec);
// A planned result, with the settings that set-up has decided as well.
Record record_of(const Spec& spec, const Resolution& resolution);

// Adds what --vary has given the row, which only rank 0's Spec has.
void set_varied(Record& record, const Spec& spec);

// Such as "outstanding=4, UCX_RNDV_THRESH=8k".
std::string spell_varied(const Record& record);

// Makes the result a skipped or failed one. Removes its figures, its planned counts, the sizes that
// a test chose for itself, and all notes but `interrupted`.
void mark_not_ok(Record& record, RowStatus status, std::string reason);

// Nothing if this release has no note of that name.
std::optional<Note> find_note(std::string_view name);

// Such as "put_bw, 8 B, rank 1 to 2".
std::string subject_of(const Record& record);
// Such as "put_lat, 8 B: failed: ...".
std::string summary_of(const Record& record);

}  // namespace perftest
