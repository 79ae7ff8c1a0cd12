// One validated measurement, as the user asked for it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/axes.h"
#include "core/element_type.h"
#include "core/metric.h"
#include "core/plain_settings.h"
#include "core/test_info.h"
#include "core/tuning.h"
#include "core/units.h"

namespace perftest {

enum class Verify : std::uint8_t { last, all, off };

// What one latency sample spans.
enum class LatencyKind : std::uint8_t { half_round_trip, round_trip, completion, issue_interval };

std::string_view name_of(Verify verify);
std::string_view name_of(ChannelPolicy policy);
std::string_view name_of(Level level);
std::string_view name_of(LatencyKind kind);

inline constexpr std::string_view kCpuBackend = "cpu";

// A kind of memory that -m can name.
struct MemoryType {
  std::string_view name;
  std::string_view backend;  // the backend whose GPUs hold the memory; empty for host memory
  bool managed;
};

// No backend has the last five. Batch files name them, and those rows are skipped.
inline constexpr auto kMemoryTypes = std::to_array<MemoryType>({{"host", "", false},
                                                                {"cuda", "cuda", false},
                                                                {"cuda-managed", "cuda", true},
                                                                {"rocm", "hip", false},
                                                                {"rocm-managed", "hip", true},
                                                                {"rdma", "rdma", false},
                                                                {"ze-host", "ze", false},
                                                                {"ze-device", "ze", false},
                                                                {"ze-managed", "ze", true},
                                                                {"gaudi", "gaudi", false}});

// `-m device`, until it is known which GPU -a names. No finished Spec has it.
inline constexpr MemoryType kDeviceMemory{"device", "", false};

// The ranks on which a test between two ranks runs.
enum class Pairing : std::uint8_t {
  first_last,  // the first and the last
  itself,      // two threads of the first
  multi_pair,  // rank i and rank i + N/2, all at once
  all_pairs
};

// Where one rank's senders run and its buffers lie.
struct Side {
  std::string backend{kCpuBackend};
  std::optional<int> gpu;              // by default chosen by the rank's place on its host
  const MemoryType* memory = nullptr;  // by default the backend's own

  bool issues_on_gpu() const { return backend != kCpuBackend; }
  const MemoryType& memory_type() const;

  // The backend whose GPU this side needs; empty if it needs none.
  std::string_view gpu_backend() const {
    return issues_on_gpu() ? std::string_view(backend) : memory_type().backend;
  }
};

inline constexpr std::uint32_t kNarrowestWarp = 32;
inline constexpr std::uint32_t kMaxChannels = 256;
inline constexpr std::uint32_t kMaxOutstanding = 4096;
// Each message of a working set starts on such a boundary.
inline constexpr std::uint64_t kSlotAlignment = 64;
inline constexpr std::chrono::seconds kDefaultTimeout{30};

// Environment variables, by name.
using Variables = std::map<std::string, std::string>;

struct Row;

struct Spec : PlainSettings {
  std::string name;
  std::vector<std::string> labels;  // of the row's line in each batch file
  std::string refusal;              // why the row cannot run anywhere; empty if it can
  const TestInfo* test = nullptr;
  Pattern pattern = Pattern::stream;
  Pairing pairing = Pairing::first_last;
  std::string transport;  // empty for a test that moves nothing between ranks
  Side initiator;
  Side target;
  bool disable_p2p = false;

  Level level = Level::thread;
  std::optional<std::uint32_t> threads;  // in each block; else enough for one sender
  std::uint32_t blocks = 1;
  std::uint32_t senders = 1;  // the groups at `level` that have something to send

  std::uint64_t size_bytes = 8;
  std::vector<std::uint64_t> pieces{8};  // the elements of -s, which add up to the size
  bool self_sized = false;               // the size and senders are found when the row runs
  ElementType type;
  Reduction op = Reduction::sum;
  int root = 0;
  std::uint64_t working_set_bytes = 0;
  std::uint32_t outstanding = 1;
  std::optional<std::uint32_t> fc_window;  // at most `outstanding`; else the transport's default
  std::uint32_t channels = 1;              // queues to the peer, on a transport that has several
  ChannelPolicy channel_policy = ChannelPolicy::per_thread;
  std::uint64_t channel_seed = 0;

  std::optional<std::uint64_t> iterations;  // 0: until interrupted
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uint64_t> warmup_iterations;
  std::optional<std::chrono::nanoseconds> longest_warmup;  // cuts those iterations short
  std::chrono::nanoseconds timeout = kDefaultTimeout;

  Verify verify = Verify::last;
  Tuning tuning;
  std::optional<std::chrono::nanoseconds> every;  // the length of a point of the series

  std::string load_options;         // --load, as it was given
  std::shared_ptr<const Row> load;  // the row that those stand for, on rank 0 alone

  // From --vary, on rank 0 alone.
  std::map<std::string, std::string> varied;  // by the long name of an option, or a variable's name
  std::uint64_t varied_group = 0;             // shared by the rows that differ only in those values
  Variables variables;                        // those among them that the row's workers start with

  std::optional<double> percentile;  // -R
  std::optional<double> min_bytes_per_s;
  std::optional<double> min_bus_bytes_per_s;
  std::optional<std::chrono::nanoseconds> max_latency;
  std::optional<std::chrono::nanoseconds> max_p99;
  bool quiet = false;  // a failure is not repeated on standard error

  // Means nothing for a test that has no transport.
  Command command() const { return test->command.value_or(Command{}); }
  LatencyKind latency_kind() const;
  bool initiates(Role role) const { return bidir || role == Role::initiator; }
  bool is_paced() const { return rate_bytes_per_s || rate_messages_per_s; }
  bool uses_gpu() const {
    return !initiator.gpu_backend().empty() || !target.gpu_backend().empty();
  }
  const Side& side(Role role) const { return role == Role::initiator ? initiator : target; }
};

// A row as text: the long names of its options, with their values. A peer makes its own Spec from
// this, and so validates it like any other input.
struct RowOptions {
  std::string name;
  std::vector<std::pair<std::string, std::string>> options;
};

// A row in both its forms.
struct Row {
  Spec spec;
  RowOptions options;
};

// The figure by which the row is judged.
Metric metric_of(const Spec& spec);

// What one iteration counts as: on one rank in a test of all ranks, and otherwise in one pair. The
// size and the senders must be final.
Traffic traffic_of(const Spec& spec);

// The threads in a block, where a warp has `lanes`.
std::uint32_t block_threads(const Spec& spec, std::uint32_t lanes);

// The senders that -T and -L make where a warp has `lanes`. Throws UsageError for a partial warp.
std::uint32_t count_senders(const Spec& spec, std::uint32_t lanes);

// The bytes that `sender` moves in one operation. Under --split the first senders carry the
// remainder, one byte each.
std::uint64_t share_bytes(const Spec& spec, std::uint32_t sender);

// Where each element starts in a message's source or destination. -i spaces them out on a side
// that hands the library a list.
enum class End : std::uint8_t { source, destination };
std::vector<std::uint64_t> piece_starts(const Spec& spec, End end);

// The bytes that all senders together move one way in one iteration.
std::uint64_t iteration_bytes(const Spec& spec);

// The time from one iteration of a sender to its next under --rate. Zero for a row that is not
// paced.
Seconds pace_of(const Spec& spec);

}  // namespace perftest
