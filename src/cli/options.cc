#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "cli/saved_options.h"
#include "cli/scopes.h"
#include "cli/setters.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

using Value = std::string_view;

using namespace scope;

constexpr std::uint32_t kAny = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint32_t kMaxLocalRanks = 1024;

template <bool RunOptions::*kSwitch>
void ask_for(RunOptions& run, Value /*value*/) {
  run.*kSwitch = true;
}

template <Pairing kPairing>
void pair_as(SpecBuilder& builder, Value /*value*/) {
  builder.spec.pairing = kPairing;
}

// clang-format off
constexpr auto kOptions = std::to_array<Option>({
  Option{'t', "test", "NAME", Topic::test,
         "such as tag_lat, put_bw or allreduce; a prefix ucp_ also selects --transport ucp", set_test},
  Option{0, "transport", "NAME", Topic::test,
         "what carries the bytes (ucp; from a GPU, auto); auto is lsa on one host, else the network", set_transport,
         {}, kMoves},
  Option{0, "disable-p2p", "", Topic::test,
         "keep auto and UCX off shared memory, as MORI_DISABLE_P2P=1 does",
         &turn_on<&Spec::disable_p2p>, {}, kNetworks},
  Option{'a', "backend", "TYPE[:GPU]", Topic::test,
         "where the issuing code runs: cpu (default), cuda or hip; A,B for each rank", set_backends},
  Option{'m', "memory", "TYPE", Topic::test,
         "such as host, device, cuda or rocm-managed (the backend's); A,B for each rank", set_memory,
         {}, kMoves},
  Option{0, "type", "TYPE", Topic::test,
         "f32 (default), f64; in a computation, up to f64x4; in a collective, i8 to u64, f16, bf16",
         +[](SpecBuilder& row, Value v) { row.spec.type = parse_element_type(v); }, {}, kTyped},
  Option{'b', "batch", "FILE", Topic::test,
         "run each line of FILE: a label, then options; several files multiply",
         +[](RunOptions& r, Value v) { r.batches.push_back({non_empty(v)}); }},
  Option{0, "suite", "NAME", Topic::test, "run a batch file that ships with perftest", add_suite},
  Option{0, "as", "TOOL", Topic::test,
         "ARGUMENT...: take that tool's flags and print its layout; `--as list` names the tools",
         +[](RunOptions&, Value) { /* parse_as_tool() takes this one */ }},
  Option{0, "vary", "NAME=VALUES", Topic::test,
         "a row for each value of an option or a tuning variable: O=1:256, UCX_RNDV_THRESH=8k,64k",
         +[](RunOptions&, Value) { /* parse_command_line() has the Inventory that this takes */ }},

  Option{0, "pair", "", Topic::launch, "start the peer as a second process on this host",
         +[](RunOptions& r, Value) { r.local_ranks = 2; }},
  Option{0, "ranks", "N", Topic::launch, "start N ranks on this host with no launcher; --pair is --ranks 2",
         +[](RunOptions& r, Value v) { r.local_ranks = parse_bounded(v, 1, kMaxLocalRanks); }},
  Option{'l', "loopback", "", Topic::launch, "run both sides inside this process",
         &ask_for<&RunOptions::loopback>},
  Option{0, "no-launcher", "", Topic::launch, "ignore the variables of mpirun or srun, and run as outside a job",
         &ask_for<&RunOptions::ignores_launcher>},
  Option{0, "multi-pair", "", Topic::launch, "rank i with rank i + N/2, all at once, as one total",
         &pair_as<Pairing::multi_pair>, "all-pairs", kTransfers},
  Option{0, "all-pairs", "", Topic::launch, "every pair of ranks, each way, naming the slow ones",
         &pair_as<Pairing::all_pairs>, "multi-pair", kTransfers},
  Option{'p', "port", "PORT", Topic::launch, "the server's TCP port (13337); 0 takes a free one",
         +[](RunOptions& r, Value v) {
           r.port = static_cast<std::uint16_t>(parse_bounded(v, 0, 65535));
         }},
  Option{0, "bind", "ADDR", Topic::launch, "the address that the server listens on (0.0.0.0)",
         +[](RunOptions& r, Value v) { r.bind = non_empty(v); }},
  Option{0, "keep-serving", "", Topic::server, "serve client after client, each in a fresh process",
         &ask_for<&RunOptions::keeps_serving>},
  Option{0, "wait", "TIME", Topic::server, "end a server that has had no client for so long",
         +[](RunOptions& r, Value v) { r.wait = parse_positive_time(v); }},
  Option{0, "token-file", "FILE", Topic::server, "a secret that the server and its client must both have",
         +[](RunOptions& r, Value v) { r.token_file = non_empty(v); }},
  Option{0, "client-memory", "SIZE", Topic::server, "with --keep-serving, the most buffers for a client's row (4G)",
         +[](RunOptions& r, Value v) { r.client_memory_bytes = parse_size(v); }},
  Option{0, "client-time", "TIME", Topic::server, "with --keep-serving, the longest that a client may stay (1h)",
         +[](RunOptions& r, Value v) { r.client_time = parse_positive_time(v); }},
  Option{'6', "ipv6", "", Topic::launch, "listen and connect over IPv6", &ask_for<&RunOptions::ipv6>},
  Option{'c', "cpus", "LIST", Topic::launch,
         "CPUs to pin to; with --pair or -l the two sides take turns: -c A,B",
         +[](RunOptions& r, Value v) { r.cpus = parse_cpus(v); }},
  Option{0, "timeout", "TIME", Topic::launch, "give up when nothing has moved for so long (30s)",
         +[](SpecBuilder& row, Value v) { row.spec.timeout = parse_positive_time(v); }},

  Option{'s', "size", "SIZE", Topic::size,
         "bytes in a message (8); a,b,c and SIZE:COUNT are one message of elements",
         set_size, "sizes", kSized},
  Option{0, "sizes", "LIST", Topic::size, "a result for each of MIN:MAX[:FACTOR], MIN:MAX:+STEP or A,B,C",
         set_sizes, "size", kSized},
  Option{0, "bidir", "", Topic::size, "stream in both directions at once, as one total",
         &turn_on<&Spec::bidir>, {}, kStreams},
  Option{0, "reverse", "", Topic::size, "the server, or the last rank, initiates",
         &turn_on<&Spec::reverse>, {}, kOneWay},
  Option{0, "working-set", "SIZE", Topic::size,
         "rotate through this much memory, to get out of the caches",
         +[](SpecBuilder& row, Value v) { row.spec.working_set_bytes = parse_size(v); }, {}, kBuffers},
  Option{0, "verify", "MODE", Topic::size,
         "last (default): check the final payload; all: every message; off", set_verify},

  Option{'n', "iterations", "N", Topic::length,
         "time exactly N iterations; 0 runs until interrupted", set_iterations, "duration"},
  Option{0, "duration", "TIME", Topic::length,
         "run this long; with neither, until stable or about 0.25 s", set_duration, "iterations"},
  Option{'w', "warmup", "N", Topic::length, "warm up with exactly N iterations (about 20 ms)",
         +[](SpecBuilder& row, Value v) { row.spec.warmup_iterations = parse_count(v); }},
  Option{0, "repeat", "N", Topic::length, "go through all rows N times, in fresh processes, and pool each row's rounds",
         +[](RunOptions& r, Value v) { r.rounds = parse_bounded(v, 1, 1'000'000); }},

  Option{0, "every", "TIME", Topic::over_time, "a series, with a point for each such time; limits apply to each point",
         set_every, {}, kSeries},
  Option{0, "rate", "RATE", Topic::over_time, "send at this rate, such as 40Mb/s, 5MB/s or 1000/s (messages)",
         set_rate, {}, kTransfers},
  Option{0, "load", "'OPTIONS'", Topic::over_time, "measure idle, and then beside this traffic, such as '-t put_bw -s 1M'",
         +[](SpecBuilder& row, Value v) { row.spec.load_options = non_empty(v); }, {}, kLoadable},

  Option{'L', "level", "LEVEL", Topic::senders,
         "the group that issues one operation: thread (default), warp, block",
         set_level, {}, kTransfers},
  Option{'T', "threads", "N[:BLOCKS]", Topic::senders,
         "threads in a block, and blocks (one sender; a GPU's copy or a computation, enough)", set_threads,
         {}, kThreads},
  Option{0, "split", "", Topic::senders, "the senders share one message instead of one each",
         set_split, {}, kBuffers},
  Option{'O', "outstanding", "N", Topic::senders,
         "most unretired operations of a sender in a stream, 1 to 4096 (32 in most tests)",
         set_outstanding, {}, kWindows},
  Option{'F', "fc-window", "N", Topic::senders,
         "operations that share one completion (4 on device queues, else 1)",
         +[](SpecBuilder& row, Value v) { row.spec.fc_window = parse_bounded(v, 1, kAny); },
         {}, kStreams},

  Option{0, "fence", "", Topic::ping_pong,
         "send data, a fence, then a flag, instead of a flag inside the data",
         &turn_on<&Spec::fence>, {}, kPutPingPongs},
  Option{0, "quiet-each", "", Topic::ping_pong, "flush after each put",
         &turn_on<&Spec::quiet_each>, {}, kPutPingPongs},

  Option{0, "min-bw", "RATE", Topic::verdicts, "exit 3 if a row's bandwidth is lower, such as 180Gb/s",
         +[](SpecBuilder& row, Value v) { row.spec.min_bytes_per_s = parse_bandwidth(v); }, {}, kBandwidths},
  Option{0, "max-lat", "TIME", Topic::verdicts, "exit 3 if a row's mean latency is higher",
         +[](SpecBuilder& row, Value v) { row.spec.max_latency = parse_positive_time(v); }, {}, kMoves},
  Option{0, "max-p99", "TIME", Topic::verdicts, "exit 3 if a row's 99th percentile of latency is higher",
         +[](SpecBuilder& row, Value v) { row.spec.max_p99 = parse_positive_time(v); }, {}, kMoves},
  Option{0, "accept", "", Topic::verdicts, "judge a cluster's hosts, cards and links; exit 0 (pass), 3 (fail) or 4 (undecided)",
         &ask_for<&RunOptions::accepts>},
  Option{0, "expect", "RATE", Topic::verdicts, "each link's nominal rate for --accept, such as 400Gb/s (the peers' median)",
         +[](RunOptions& r, Value v) {
           r.expected_bytes_per_s = parse_bandwidth(v);
           if (r.expected_bytes_per_s < 1) throw UsageError("must be at least 1 B/s");
         }},
  Option{0, "strict", "", Topic::verdicts, "exit 1 if a batch skips a row; 3 if --compare misses one that was ok", &ask_for<&RunOptions::strict>},

  Option{0, "format", "FORM", Topic::output, "print results as:", set_format},
  Option{'f', "final-only", "", Topic::output, "ucx_perftest's layout, without interim rows",
         &ask_for<&RunOptions::final_only>},
  Option{'v', "ucx-csv", "", Topic::output, "ucx_perftest's CSV", &ask_for<&RunOptions::as_csv>},
  Option{'N', "group-digits", "", Topic::output, "ucx_perftest's layout, with thousands grouped",
         &ask_for<&RunOptions::groups_digits>},
  Option{'X', "extra-info", "", Topic::output, "add the path to that layout's rows; the others have it",
         &ask_for<&RunOptions::extra_info>},
  Option{'R', "percentile", "RANK", Topic::output, "a further latency percentile, such as 95",
         +[](SpecBuilder& row, Value v) { row.spec.percentile = parse_percentage(v); }, {}, kMoves},
  Option{'q', "quiet", "", Topic::output, "do not repeat a row's failure on standard error",
         &turn_on<&Spec::quiet>},
  Option{0, "trace", "FILE", Topic::output, "write what each rank did when, for Perfetto",
         +[](RunOptions& r, Value v) { r.trace = non_empty(v); }},
  Option{0, "save", "FILE", Topic::output, "also save the results as JSON",
         +[](RunOptions& r, Value v) { r.save = non_empty(v); }},
  Option{0, "show", "", Topic::verdicts, "FILE...: print saved results in any --format; - is standard input",
         +[](RunOptions& r, Value) { r.action = Action::show; }},
  Option{0, "compare", "", Topic::verdicts,
         "OLD NEW: judge the rows of two saved files or folders, as table, json or markdown",
         +[](RunOptions& r, Value) { r.action = Action::compare; }},
  Option{0, "ab", "", Topic::verdicts,
         "'COMMAND A' 'COMMAND B': run two perftest commands by turns, and judge B against A",
         +[](RunOptions& r, Value) { r.action = Action::ab; }},
  Option{0, "budget", "TIME", Topic::verdicts, "the time for --ab (60s) or --accept (10m)",
         +[](RunOptions& r, Value v) { r.budget = parse_positive_time(v); }},
  Option{0, "tolerance", "PERCENT", Topic::verdicts, "the change that --compare and --ab let pass (5%); --accept's shortfall (10%)",
         +[](RunOptions& r, Value v) { r.criteria.tolerance = parse_tolerance(v); }},
  Option{0, "gate", "FIGURE", Topic::verdicts, "the latency that --compare and --ab judge: mean (default), p50, p99",
         +[](RunOptions& r, Value v) { r.criteria.gate = parse_named<Gate>(v, kGateNames); }},
  Option{0, "require-verdict", "", Topic::verdicts, "exit 4 if --compare leaves a row inconclusive",
         &ask_for<&RunOptions::requires_verdict>},
  Option{0, "report", "OUT.html", Topic::verdicts, "plot this run on one page, or with FILE... saved results",
         +[](RunOptions& r, Value v) { r.report = non_empty(v); }},
  Option{0, "dry-run", "", Topic::output, "show the rows without running them",
         +[](RunOptions& r, Value) { r.action = Action::dry_run; }},
  Option{0, "list", "", Topic::output, "show the tests, transports and backends, and what is absent",
         +[](RunOptions& r, Value) { r.action = Action::list; }},
  Option{0, "version", "", Topic::output, "show the versions of perftest and its libraries",
         +[](RunOptions& r, Value) { r.action = Action::version; }},
  Option{0, "man-page", "", Topic::output, "write the manual page, for `man -l -`",
         +[](RunOptions& r, Value) { r.action = Action::man_page; }},
  Option{0, "bash-completion", "", Topic::output, "write a completion script for bash to source",
         +[](RunOptions& r, Value) { r.action = Action::completion; }},
  Option{'h', "help", "", Topic::output, "[TOPIC]: show the common jobs, or all options of a topic",
         +[](RunOptions& r, Value) { r.action = Action::help; }},

  // How -w ends under --as ucx_perftest.
  Option{0, "longest-warmup", "TIME", Topic::internal, "",
         +[](SpecBuilder& row, Value v) { row.spec.longest_warmup = parse_positive_time(v); }},
  // What -l means in a batch file.
  Option{'l', "to-itself", "", Topic::internal, "", &pair_as<Pairing::itself>, {}, kTransfers},
});
// clang-format on

const Option* find_among(std::span<const Option> options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

template <class Setter, class Target>
void apply_setting(const Setting& setting, Target& target) {
  try {
    std::get<Setter>(setting.option->setter)(target, setting.value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", setting.spelling(), error.what()));
  }
}

}  // namespace

std::vector<const Option*> option_table(const Inventory& inventory) {
  std::vector<const Option*> table;
  table.reserve(kOptions.size());
  for (const Option& option : kOptions) table.push_back(&option);
  for (const OptionGroup& group : inventory.option_groups) {
    for (const Option& option : group.options) {
      // An added option follows the last row option of its topic, or of an earlier topic.
      const auto previous = std::find_if(table.rbegin(), table.rend(), [&](const Option* other) {
        return other->is_per_row() && other->topic <= option.topic;
      });
      table.insert(previous.base(), &option);
    }
  }
  return table;
}

const Option* find_shared_option(std::string_view name) { return find_among(kOptions, name); }

const Option* find_option(std::string_view name, const Inventory& inventory) {
  if (const Option* shared = find_shared_option(name)) return shared;
  for (const OptionGroup& group : inventory.option_groups) {
    if (const Option* option = find_among(group.options, name)) return option;
  }
  return nullptr;
}

bool includes(const Settings& settings, std::string_view name) {
  return std::any_of(settings.begin(), settings.end(),
                     [&](const Setting& setting) { return setting.option->name == name; });
}

std::string Setting::spelling() const {
  std::string flag =
      by_letter ? fmt::format("-{}", option->letter) : fmt::format("--{}", option->name);
  if (option->value.empty()) return flag;
  return fmt::format("{} {}", flag, value.empty() ? "''" : value);
}

void Setting::apply(SpecBuilder& builder) const { apply_setting<RowSetter>(*this, builder); }

void Setting::apply(RunOptions& run) const { apply_setting<RunSetter>(*this, run); }

}  // namespace perftest::cli
