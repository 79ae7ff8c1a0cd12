#include "cli/setters.h"

#include <utility>

#include "cli/suites.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

using Value = std::string_view;

// A value for rank 0 and, after a comma, another for rank 1.
std::pair<Value, Value> for_each_side(Value value) {
  const std::vector<Value> parts = split(value, ',');
  if (parts.size() > 2) throw UsageError("give one value for both ranks, or two");
  return {parts.front(), parts.back()};
}

}  // namespace

void set_test(SpecBuilder& builder, Value value) {
  const NamedTest named = builder.inventory.find_test(value);
  builder.spec.test = named.test;
  builder.takes_window = named.takes_window;
  builder.has_prefix = !named.transport.empty();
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
  std::vector<std::string> names = names_of(kMemoryTypes);
  names.emplace_back(kDeviceMemory.name);
  const auto type_named = [&](Value name) {
    const std::size_t choice = parse_choice(name, names);
    return choice < kMemoryTypes.size() ? &kMemoryTypes.at(choice) : &kDeviceMemory;
  };
  const auto [first, second] = for_each_side(value);
  builder.spec.initiator.memory = type_named(first);
  builder.spec.target.memory = type_named(second);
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

// -O 0 stands for the test's default.
void set_outstanding(SpecBuilder& builder, Value value) {
  builder.outstanding = parse_bounded(value, 0, kMaxOutstanding);
  if (builder.outstanding == 0) builder.outstanding.reset();
}

void set_threads(SpecBuilder& builder, Value value) {
  const std::vector<Value> parts = split(value, ':');
  if (parts.size() > 2) throw UsageError("write it as THREADS or THREADS:BLOCKS");
  builder.spec.threads = parse_bounded(parts[0], 1, 1024);
  builder.spec.blocks = parts.size() == 2 ? parse_bounded(parts[1], 1, 65535) : 1;
  builder.names_shape = true;
}

void set_level(SpecBuilder& builder, Value value) {
  builder.spec.level = parse_level(value);
  builder.names_shape = true;
}

void set_split(SpecBuilder& builder, Value /*value*/) {
  builder.spec.split = true;
  builder.names_shape = true;
}

void set_iterations(SpecBuilder& builder, Value value) {
  builder.spec.iterations = parse_count(value);
  builder.spec.duration.reset();
}

void set_duration(SpecBuilder& builder, Value value) {
  builder.spec.duration = parse_positive_time(value);
  builder.spec.iterations.reset();
}

void set_every(SpecBuilder& builder, Value value) {
  builder.spec.every = parse_positive_time(value);
  if (builder.spec.every < std::chrono::milliseconds(1)) throw UsageError("must be 1ms or more");
}

void set_rate(SpecBuilder& builder, Value value) {
  Spec& spec = builder.spec;
  spec.rate_bytes_per_s = spec.rate_messages_per_s = std::nullopt;
  const bool counts_data = value.find_first_of("bB") != Value::npos;
  double rate = 0;
  try {
    rate = counts_data ? parse_bandwidth(value) : parse_message_rate(value);
  } catch (const UsageError&) {
    throw UsageError("not a rate; write it like 40Mb/s (bits), 5MB/s (bytes) or 1000/s (messages)");
  }
  if (rate <= 0) throw UsageError("must be above 0; leave it out to send as fast as possible");
  (counts_data ? spec.rate_bytes_per_s : spec.rate_messages_per_s) = rate;
}

void set_verify(SpecBuilder& builder, Value value) {
  builder.spec.verify = static_cast<Verify>(parse_choice(value, {"last", "all", "off"}));
}

void add_suite(RunOptions& run, Value value) {
  const std::vector<std::string> names = suite_names();
  run.batches.push_back({names[parse_choice(value, names)], true});
}

void set_format(RunOptions& run, Value value) { run.format = value; }

}  // namespace perftest::cli
