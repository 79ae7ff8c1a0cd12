#include "cli/options.h"

#include <fmt/format.h>

#include <array>
#include <limits>
#include <utility>

#include "cli/saved_options.h"
#include "cli/suites.h"
#include "cli/values.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"

namespace perftest::cli {
namespace {

using Value = std::string_view;

template <class Components>
std::vector<std::string> names_of(const Components& components) {
  std::vector<std::string> names;
  names.reserve(components.size());
  for (const auto& component : components) names.emplace_back(component.name);
  return names;
}

void set_test(Draft& draft, Value value) {
  const NamedTest named = find_test(value);
  draft.spec.test = named.test;
  if (!named.transport.empty()) draft.spec.transport = named.transport;
}

void set_transport(Draft& draft, Value value) {
  std::vector<std::string> names = names_of(draft.inventory.transports);
  names.emplace_back(kAutoTransport);
  draft.spec.transport = names[parse_choice(value, names)];
}

// A value for rank 0 and, after a comma, another for rank 1.
std::pair<Value, Value> for_each_side(Value value) {
  const std::vector<Value> parts = split(value, ',');
  if (parts.size() > 2) throw UsageError("give one value for both ranks, or two");
  return {parts.front(), parts.back()};
}

void set_backends(Draft& draft, Value value) {
  const std::vector<std::string> names = names_of(draft.inventory.backends);
  const auto set = [&](Side& side, Value text) {
    const std::vector<Value> parts = split(text, ':');
    if (parts.size() > 2) throw UsageError("write it as TYPE or TYPE:GPU");
    side.backend = names[parse_choice(lowercase(parts[0]) == "rocm" ? "hip" : parts[0], names)];
    side.gpu.reset();
    if (parts.size() == 2) side.gpu = parse_bounded(parts[1], 0, 1023);
  };
  const auto [first, second] = for_each_side(value);
  set(draft.spec.initiator, first);
  set(draft.spec.target, second);
}

void set_memory(Draft& draft, Value value) {
  const std::vector<std::string> names = names_of(kMemoryTypes);
  const auto [first, second] = for_each_side(value);
  draft.spec.initiator.memory = &kMemoryTypes.at(parse_choice(first, names));
  draft.spec.target.memory = &kMemoryTypes.at(parse_choice(second, names));
}

void set_channel_policy(Draft& draft, Value value) {
  const std::vector<Value> parts = split(value, ':');
  Spec& spec = draft.spec;
  spec.channel_policy =
      static_cast<ChannelPolicy>(parse_choice(parts[0], {"single", "per-thread", "random"}));
  if (parts.size() > (spec.channel_policy == ChannelPolicy::random ? 2U : 1U)) {
    throw UsageError("only random takes a seed, as random:SEED");
  }
  spec.channel_seed = parts.size() == 2 ? parse_count(parts[1]) : 0;
}

void set_size(Draft& draft, Value value) {
  draft.spec.pieces = parse_pieces(value);
  draft.sweep.clear();
}

void set_threads(Draft& draft, Value value) {
  const std::vector<Value> parts = split(value, ':');
  if (parts.size() > 2) throw UsageError("write it as THREADS or THREADS:BLOCKS");
  draft.spec.threads = parse_bounded(parts[0], 1, 1024);
  draft.spec.blocks = parts.size() == 2 ? parse_bounded(parts[1], 1, 65535) : 1;
}

void set_iterations(Draft& draft, Value value) {
  draft.spec.iterations = parse_count(value);
  draft.spec.duration.reset();
}

void set_duration(Draft& draft, Value value) {
  draft.spec.duration = parse_positive_time(value);
  draft.spec.iterations.reset();
}

void set_verify(Draft& draft, Value value) {
  draft.spec.verify = static_cast<Verify>(parse_choice(value, {"last", "all", "off"}));
}

void add_suite(RunOptions& run, Value value) {
  const std::vector<std::string> names = suite_names();
  run.batches.push_back({names[parse_choice(value, names)], true});
}

void set_format(RunOptions& run, Value value) {
  run.format = static_cast<Format>(parse_choice(value, {"table", "csv", "json", "markdown"}));
}

std::string non_empty(Value value) {
  if (value.empty()) throw UsageError("must not be empty");
  return std::string(value);
}

constexpr std::uint32_t kAny = std::numeric_limits<std::uint32_t>::max();

constexpr Scope kStreams{[](const Spec& spec) { return spec.test->pattern == Pattern::stream; },
                         "streams, such as put_bw"};
constexpr Scope kPingPongs{
    [](const Spec& spec) { return spec.test->pattern == Pattern::ping_pong; },
    "ping-pongs, such as put_lat"};
constexpr Scope kNetworks{[](const Spec& spec) { return spec.transport != "lsa"; },
                          "transports that can take a network"};
constexpr Scope kQueues{[](const Spec& spec) {
                          return spec.transport == "proxy" ||
                                 (spec.initiator.issues_on_gpu() && spec.transport != "lsa");
                        },
                        "transport proxy, and ucp and ibgda on a GPU"};

// clang-format off
constexpr std::array kOptions{
  Option{'t', "test", "NAME", Topic::test,
         "the test; ucp_put_lat and its kin also select --transport ucp", set_test},
  Option{0, "transport", "NAME", Topic::test,
         "what carries the bytes (ucp); auto is lsa on one host, else the network", set_transport},
  Option{0, "disable-p2p", "", Topic::test,
         "keep auto and UCX off shared memory, as MORI_DISABLE_P2P=1 does",
         +[](Draft& d, Value) { d.spec.disable_p2p = true; }, {}, kNetworks},
  Option{'a', "backend", "TYPE[:GPU]", Topic::test,
         "where the issuing code runs: cpu (default), cuda, hip; A,B for each rank", set_backends},
  Option{'m', "memory", "TYPE", Topic::test,
         "host, cuda[-managed], rocm[-managed] (the backend's); A,B for each rank", set_memory},
  Option{'b', "batch", "FILE", Topic::test,
         "run each line of FILE: a label, then options; several files multiply",
         +[](RunOptions& r, Value v) { r.batches.push_back({non_empty(v)}); }},
  Option{0, "suite", "NAME", Topic::test, "run a batch file that ships with perftest", add_suite},

  Option{0, "pair", "", Topic::launch, "start the peer as a second process on this host",
         +[](RunOptions& r, Value) { r.pair = true; }},
  Option{'l', "loopback", "", Topic::launch, "run both sides inside this process",
         +[](RunOptions& r, Value) { r.loopback = true; }},
  Option{'p', "port", "PORT", Topic::launch, "the server's TCP port (13337); 0 takes a free one",
         +[](RunOptions& r, Value v) {
           r.port = static_cast<std::uint16_t>(parse_bounded(v, 0, 65535));
         }},
  Option{0, "bind", "ADDR", Topic::launch, "the address that the server listens on (0.0.0.0)",
         +[](RunOptions& r, Value v) { r.bind = non_empty(v); }},
  Option{'c', "cpus", "LIST", Topic::launch,
         "CPUs to pin to; with --pair or -l the two sides take turns: -c A,B",
         +[](RunOptions& r, Value v) { r.cpus = parse_cpus(v); }},
  Option{0, "timeout", "TIME", Topic::launch, "give up when nothing has moved for so long (30s)",
         +[](Draft& d, Value v) { d.spec.timeout = parse_positive_time(v); }},

  Option{'s', "size", "SIZE", Topic::size,
         "bytes in a message (8); a,b,c and SIZE:COUNT are one message of elements",
         set_size, "sizes"},
  Option{0, "sizes", "LIST", Topic::size, "a result for each of MIN:MAX[:FACTOR] or A,B,C",
         +[](Draft& d, Value v) { d.sweep = parse_sizes(v); }, "size"},
  Option{0, "working-set", "SIZE", Topic::size,
         "rotate through this much memory, to get out of the caches",
         +[](Draft& d, Value v) { d.spec.working_set_bytes = parse_size(v); }},
  Option{0, "verify", "MODE", Topic::size,
         "last (default): check the final payload; all: every message; off", set_verify},

  Option{'n', "iterations", "N", Topic::length,
         "time exactly N iterations; 0 runs until interrupted", set_iterations, "duration"},
  Option{0, "duration", "TIME", Topic::length,
         "run this long; with neither, until stable or about 0.25 s", set_duration, "iterations"},
  Option{'w', "warmup", "N", Topic::length, "warm up with exactly N iterations (about 20 ms)",
         +[](Draft& d, Value v) { d.spec.warmup_iterations = parse_count(v); }},

  Option{'L', "level", "LEVEL", Topic::senders,
         "the group that issues one operation: thread (default), warp, block",
         +[](Draft& d, Value v) { d.spec.level = parse_level(v); }},
  Option{'T', "threads", "N[:BLOCKS]", Topic::senders,
         "threads in a block, and blocks (one sender)", set_threads},
  Option{0, "split", "", Topic::senders, "the senders share one message instead of one each",
         +[](Draft& d, Value) { d.spec.split = true; }},
  Option{'O', "outstanding", "N", Topic::senders,
         "most unretired operations of a sender in a stream, 1 to 4096 (32)",
         +[](Draft& d, Value v) { d.outstanding = parse_bounded(v, 1, kMaxOutstanding); },
         {}, kStreams},
  Option{'F', "fc-window", "N", Topic::senders,
         "operations that share one completion (4 on device queues, else 1)",
         +[](Draft& d, Value v) { d.spec.fc_window = parse_bounded(v, 1, kAny); },
         {}, kStreams},
  Option{0, "channels", "N", Topic::senders, "queues to the peer, 1 to 256 (1)",
         +[](Draft& d, Value v) { d.spec.channels = parse_bounded(v, 1, kMaxChannels); },
         {}, kQueues},
  Option{'Y', "channel-policy", "HOW", Topic::senders,
         "a batch's queue: single, per-thread (default), random[:SEED]",
         set_channel_policy, {}, kQueues},

  Option{0, "fence", "", Topic::ping_pong,
         "send data, a fence, then a flag, instead of a flag inside the data",
         +[](Draft& d, Value) { d.spec.fence = true; }, {}, kPingPongs},
  Option{0, "quiet-each", "", Topic::ping_pong, "flush after each put",
         +[](Draft& d, Value) { d.spec.quiet_each = true; }, {}, kPingPongs},

  Option{0, "format", "FORM", Topic::output, "table (default), csv or json", set_format},
  Option{0, "save", "FILE", Topic::output, "also save the results as JSON",
         +[](RunOptions& r, Value v) { r.save = non_empty(v); }},
  Option{0, "compare", "", Topic::output,
         "OLD.json NEW.json: judge each row, as table, json or markdown; exit 3 if worse",
         +[](RunOptions& r, Value) { r.action = Action::compare; }},
  Option{0, "tolerance", "PERCENT", Topic::output, "the change that --compare lets pass (5%)",
         +[](RunOptions& r, Value v) { r.tolerance = parse_tolerance(v); }},
  Option{0, "report", "OUT.html", Topic::output, "FILE...: plot saved results on one page",
         +[](RunOptions& r, Value v) { r.action = Action::report; r.report = non_empty(v); }},
  Option{0, "dry-run", "", Topic::output, "show the rows without running them",
         +[](RunOptions& r, Value) { r.action = Action::dry_run; }},
  Option{0, "list", "", Topic::output, "show the tests, transports and backends, and what is absent",
         +[](RunOptions& r, Value) { r.action = Action::list; }},
  Option{0, "version", "", Topic::output, "show the versions of perftest and its libraries",
         +[](RunOptions& r, Value) { r.action = Action::version; }},
  Option{'h', "help", "", Topic::output, "show this help",
         +[](RunOptions& r, Value) { r.action = Action::help; }},
};
// clang-format on

template <class Setter, class Target>
void apply_setting(const Setting& setting, Target& target) {
  try {
    std::get<Setter>(setting.option->setter)(target, setting.value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", setting.spelling(), error.what()));
  }
}

}  // namespace

std::span<const Option> option_table() { return kOptions; }

const Option* find_option(std::string_view name) {
  for (const Option& option : kOptions) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

std::string Setting::spelling() const {
  std::string flag =
      by_letter ? fmt::format("-{}", option->letter) : fmt::format("--{}", option->name);
  if (option->value.empty()) return flag;
  return fmt::format("{} {}", flag, value.empty() ? "''" : value);
}

void Setting::apply(Draft& draft) const { apply_setting<RowSetter>(*this, draft); }

void Setting::apply(RunOptions& run) const { apply_setting<RunSetter>(*this, run); }

}  // namespace perftest::cli
