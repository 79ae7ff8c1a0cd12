#include "cli/setters.h"

#include <utility>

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

// A value for rank 0 and, after a comma, another for rank 1.
std::pair<Value, Value> for_each_side(Value value) {
  const std::vector<Value> parts = split(value, ',');
  if (parts.size() > 2) throw UsageError("give one value for both ranks, or two");
  return {parts.front(), parts.back()};
}

template <class Enumeration, class Names>
Enumeration parse_named(Value value, const Names& names) {
  return static_cast<Enumeration>(parse_choice(value, {names.begin(), names.end()}));
}

}  // namespace

void set_test(SpecBuilder& builder, Value value) {
  const NamedTest named = find_test(value);
  builder.spec.test = named.test;
  builder.takes_window = named.takes_window;
  if (named.transport.empty()) return;
  builder.spec.transport = named.transport;
  builder.names_transport = true;
}

void set_transport(SpecBuilder& builder, Value value) {
  std::vector<std::string> names = names_of(builder.inventory.transports);
  names.emplace_back(kAutoTransport);
  builder.spec.transport = names[parse_choice(value, names)];
  builder.names_transport = true;
}

void set_backends(SpecBuilder& builder, Value value) {
  const std::vector<std::string> names = names_of(builder.inventory.backends);
  const auto set = [&](Side& side, Value text) {
    const std::vector<Value> parts = split(text, ':');
    if (parts.size() > 2) throw UsageError("write it as TYPE or TYPE:GPU");
    side.backend = names[parse_choice(lowercase(parts[0]) == "rocm" ? "hip" : parts[0], names)];
    side.gpu.reset();
    if (parts.size() == 2) side.gpu = parse_bounded(parts[1], 0, 1023);
  };
  const auto [first, second] = for_each_side(value);
  set(builder.spec.initiator, first);
  set(builder.spec.target, second);
}

void set_memory(SpecBuilder& builder, Value value) {
  const std::vector<std::string> names = names_of(kMemoryTypes);
  const auto [first, second] = for_each_side(value);
  builder.spec.initiator.memory = &kMemoryTypes.at(parse_choice(first, names));
  builder.spec.target.memory = &kMemoryTypes.at(parse_choice(second, names));
}

void set_channel_policy(SpecBuilder& builder, Value value) {
  const std::vector<Value> parts = split(value, ':');
  Spec& spec = builder.spec;
  spec.channel_policy =
      static_cast<ChannelPolicy>(parse_choice(parts[0], {"single", "per-thread", "random"}));
  if (parts.size() > (spec.channel_policy == ChannelPolicy::random ? 2U : 1U)) {
    throw UsageError("only random takes a seed, as random:SEED");
  }
  spec.channel_seed = parts.size() == 2 ? parse_count(parts[1]) : 0;
}

void set_size(SpecBuilder& builder, Value value) {
  builder.spec.pieces = parse_pieces(value);
  builder.sweep.clear();
  builder.names_size = true;
}

void set_sizes(SpecBuilder& builder, Value value) {
  builder.sweep = parse_sizes(value);
  builder.names_size = true;
}

void set_type(SpecBuilder& builder, Value value) {
  const std::size_t index =
      parse_choice(value, {"f32", "f32x2", "f32x3", "f32x4", "f64", "f64x2", "f64x3", "f64x4"});
  builder.spec.type = {index >= 4, static_cast<std::uint32_t>(index % 4 + 1)};
}

// 0 stands for the test's own.
void set_outstanding(SpecBuilder& builder, Value value) {
  builder.outstanding = parse_bounded(value, 0, kMaxOutstanding);
  if (builder.outstanding == 0) builder.outstanding.reset();
}

void set_layout(SpecBuilder& builder, Value value) {
  const std::vector<Value> parts = split(value, ',');
  Tuning& tuning = builder.spec.tuning;
  const auto layout = parse_named<DataLayout>(parts[0], kLayoutNames);
  if (parts.size() > (is_uct(layout) ? 1U : 2U)) {
    throw UsageError("only contig and iov take a second layout, for the receiver");
  }
  tuning.layout = layout;
  tuning.receives_iov = parts.size() == 2 && parse_choice(parts[1], {"contig", "iov"}) == 1;
}

void set_thread_mode(SpecBuilder& builder, Value value) {
  builder.spec.tuning.thread_mode = parse_named<ThreadMode>(value, kThreadModeNames);
}

void set_async_mode(SpecBuilder& builder, Value value) {
  builder.spec.tuning.async_mode = parse_named<AsyncMode>(
      lowercase(value) == "thread" ? "thread_spinlock" : value, kAsyncModeNames);
}

void refuse_mad(SpecBuilder& builder, Value /*value*/) {
  builder.spec.refusal = "set-up over InfiniBand management datagrams (-K) is not supported";
}

void refuse_daemon(SpecBuilder& builder, Value /*value*/) {
  builder.spec.refusal = "ucx_perftest's daemon (-g, -G) is not supported";
}

void set_threads(SpecBuilder& builder, Value value) {
  const std::vector<Value> parts = split(value, ':');
  if (parts.size() > 2) throw UsageError("write it as THREADS or THREADS:BLOCKS");
  builder.spec.threads = parse_bounded(parts[0], 1, 1024);
  builder.spec.blocks = parts.size() == 2 ? parse_bounded(parts[1], 1, 65535) : 1;
}

void set_iterations(SpecBuilder& builder, Value value) {
  builder.spec.iterations = parse_count(value);
  builder.spec.duration.reset();
}

void set_duration(SpecBuilder& builder, Value value) {
  builder.spec.duration = parse_positive_time(value);
  builder.spec.iterations.reset();
}

void set_verify(SpecBuilder& builder, Value value) {
  builder.spec.verify = static_cast<Verify>(parse_choice(value, {"last", "all", "off"}));
}

void add_suite(RunOptions& run, Value value) {
  const std::vector<std::string> names = suite_names();
  run.batches.push_back({names[parse_choice(value, names)], true});
}

void set_format(RunOptions& run, Value value) {
  run.format =
      static_cast<Format>(parse_choice(value, {"table", "csv", "json", "markdown", "ucx"}));
}

std::string non_empty(Value value) {
  if (value.empty()) throw UsageError("must not be empty");
  return std::string(value);
}

}  // namespace perftest::cli
