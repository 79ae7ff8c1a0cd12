#include "cli/finish.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::cli {
namespace {

void check_memory(const Side& side) {
  const MemoryType& memory = side.memory_type();
  if (side.issues_on_gpu() && !memory.backend.empty() && memory.backend != side.backend) {
    throw UsageError(
        fmt::format("-m {} is out of reach of -a {}; leave -m out", memory.name, side.backend));
  }
  if (side.gpu && side.gpu_backend().empty()) {
    throw UsageError(fmt::format("-a {}:{} names a GPU that nothing uses; -c picks CPUs",
                                 side.backend, *side.gpu));
  }
}

// Fixes the test and its pattern. With -O above 1, a test of one operation at a time is a stream.
void settle_test(SpecBuilder& builder) {
  Spec& spec = builder.spec;
  if (spec.test == nullptr) {
    throw Incomplete("no test is named; give -t NAME (see --list), -b FILE or --suite quick");
  }
  const bool widens = builder.takes_window && builder.outstanding.value_or(1) > 1 &&
                      spec.test->pattern == Pattern::one_at_a_time;
  if (widens && !spec.test->stream_test.empty()) {
    spec.test = builder.inventory.find_test(spec.test->stream_test).test;
  }
  spec.pattern = widens ? Pattern::stream : spec.test->pattern;
}

bool is_in_kernel(const Spec& spec) {
  return spec.initiator.issues_on_gpu() || spec.target.issues_on_gpu();
}

// Kernels issue only one-sided operations, and not over every transport. Otherwise -a with a GPU
// means that host threads move that GPU's memory, unless the row gives its kernels a shape.
bool is_issued_by_host(const SpecBuilder& builder) {
  const Spec& spec = builder.spec;
  if (!spec.test->has_transport || builder.names_shape) return false;
  const TransportInfo* transport = builder.inventory.find_transport(spec.transport);
  return is_in(spec.command(), kTwoSided) || (transport != nullptr && transport->host_issues);
}

void settle_sides(SpecBuilder& builder) {
  for (Side* side : {&builder.spec.initiator, &builder.spec.target}) {
    if (side->memory == &kDeviceMemory) {
      if (!side->issues_on_gpu()) {
        throw UsageError(
            "-m device is the memory of the GPU that -a names, and this row is on the cpu; give -a "
            "cuda or -a hip, or -m cuda or -m rocm");
      }
      side->memory = nullptr;
    }
    if (!side->issues_on_gpu() || !is_issued_by_host(builder)) continue;
    check_memory(*side);
    side->memory = &side->memory_type();
    side->backend = kCpuBackend;
    if (side->gpu_backend().empty()) side->gpu.reset();
  }
}

// Where no transport is named, takes the test's default, or else one that the options imply, or
// else the inventory's default. For a kernel that is `auto`, unless an option of some transport's
// own is given, which `auto` might ignore.
void settle_transport(SpecBuilder& builder, const std::vector<const Setting*>& settings) {
  Spec& spec = builder.spec;
  if (!spec.test->has_transport) return spec.transport.clear();
  if (builder.names_transport) return;
  spec.transport = spec.test->default_transport;
  if (!spec.transport.empty()) return;
  spec.transport = kAutoTransport;
  const auto is_of_a_transport = [&](const Setting* setting) {
    return std::ranges::any_of(builder.inventory.option_groups, [&](const OptionGroup& group) {
      return !group.is_of_tests &&
             std::ranges::count(group.options, setting->option->name, &Option::name) > 0;
    });
  };
  if (is_in_kernel(spec) && !is_issued_by_host(builder) &&
      std::ranges::none_of(settings, is_of_a_transport)) {
    return;
  }
  for (const TransportInfo& transport : builder.inventory.transports) {
    builder.implies_transport = transport.is_implied_by != nullptr && transport.is_implied_by(spec);
    if (builder.implies_transport || transport.is_default) spec.transport = transport.name;
    if (builder.implies_transport) return;
  }
}

SpecBuilder apply_all(const std::vector<const Setting*>& settings, const Inventory& inventory) {
  SpecBuilder builder{inventory};
  for (const Setting* setting : settings) setting->apply(builder);
  settle_test(builder);
  return builder;
}

std::uint32_t window_for(const SpecBuilder& builder, const Spec& spec) {
  if (spec.pattern != Pattern::stream) return 1;
  if (builder.outstanding) return *builder.outstanding;
  const TransportInfo* transport = builder.inventory.find_transport(spec.transport);
  if (transport != nullptr && transport->default_window != nullptr) {
    if (const auto window = transport->default_window(spec)) return *window;
  }
  if (spec.verify != Verify::all) return spec.test->default_window;
  // Under --verify all, each message in the window has memory of its own. A window of two is enough
  // to keep both the sender and the checker busy.
  const std::uint64_t fitting = 64 * kMiB / std::max<std::uint64_t>(iteration_bytes(spec), 1);
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(std::max<std::uint64_t>(fitting, 2), spec.test->default_window));
}

// Empty if the type and the size suit the test.
std::string type_or_size_fault(const Spec& spec) {
  const TestInfo& test = *spec.test;
  if (test.why_type_is_wrong != nullptr) {
    const std::string why = test.why_type_is_wrong(spec);
    if (!why.empty()) return fmt::format("--type {}: {}", spec.type.name(), why);
  }
  if (spec.self_sized || !test.takes_size) return {};
  std::string why = test.why_size_is_wrong != nullptr ? test.why_size_is_wrong(spec) : "";
  if (why.empty() && spec.size_bytes == 0 &&
      (spec.split || !test.uses(kTagged | kSetOf<Command::am>))) {
    why = "only tag and am tests without --split can send an empty message";
  }
  if (!why.empty()) return fmt::format("-s {}: {}", spec.size_bytes, why);

  const std::uint64_t longest = *std::max_element(spec.pieces.begin(), spec.pieces.end());
  if (spec.tuning.stride_bytes > 0 && longest > spec.tuning.stride_bytes) {
    return fmt::format("-i {}: an element of -s has {} bytes, and would overlap the next",
                       spec.tuning.stride_bytes, longest);
  }
  return {};
}

void settle_size_and_defaults(const SpecBuilder& builder, Spec& spec) {
  spec.self_sized = spec.test->sizes_itself && !builder.names_size;
  if (spec.self_sized) spec.pieces = {0};
  if (spec.test->apply_defaults != nullptr) spec.test->apply_defaults(spec);
  spec.size_bytes = std::accumulate(spec.pieces.begin(), spec.pieces.end(), std::uint64_t{0});
  if (!keeps_elements_apart(spec)) spec.pieces = {spec.size_bytes};
  if (spec.split && spec.pieces.size() > 1) {
    throw UsageError("--split cannot share out a message of several elements; give -s one");
  }
}

void settle_verification(Spec& spec) {
  if (spec.verify != Verify::all || spec.test->collective) return;
  // Adds and computations show only in their final value, so checking that value checks them all.
  if (!spec.test->uses(~kSetOf<Command::add>)) spec.verify = Verify::last;
  if (spec.bidir && spec.test->uses(~kFetches & ~kAtomics)) {
    throw UsageError(
        "--bidir and --verify all would have one thread send and check; give one of them");
  }
}

// A series or a paced row needs more than the quarter of a second that other rows take.
void settle_length(Spec& spec) {
  constexpr Seconds kLongestPace = std::chrono::minutes(1);
  if (spec.rate_bytes_per_s && spec.size_bytes == 0) {
    throw UsageError(
        "--rate: an empty message has no bytes; give messages a second, such as 1000/s");
  }
  if (pace_of(spec) > kLongestPace) {
    throw UsageError(
        fmt::format("--rate: there would be {} between messages, and {} is the most; raise the "
                    "rate, or lower -s",
                    format_time(pace_of(spec)), format_time(kLongestPace)));
  }
  if (spec.is_paced() && spec.pattern == Pattern::stream && (spec.max_latency || spec.max_p99)) {
    throw UsageError(
        "--max-lat and --max-p99 would judge the gap that --rate sets between the messages of a "
        "stream; use a latency test");
  }
  if (spec.iterations || spec.duration) return;
  if (spec.every) {
    spec.duration = 10 * std::min(*spec.every, std::chrono::nanoseconds::max() / 10);
  } else if (spec.is_paced() || !spec.load_options.empty()) {
    spec.duration = std::chrono::seconds(1);
  }
}

Settings settings_of(const RowOptions& options, const Inventory& inventory) {
  const std::size_t most_options = option_table(inventory).size();
  Settings given;
  for (const auto& [name, value] : options.options) {
    const Option* option = find_option(name, inventory);
    if (option == nullptr || !option->is_per_row() || given.size() > most_options) {
      throw UsageError(fmt::format("--{} is not an option of a test in this release", name));
    }
    given.push_back({option, value});
  }
  return given;
}

}  // namespace

bool keeps_elements_apart(const Spec& spec) {
  return spec.test->uses(kPiecewise) || spec.tuning.issues_iov() || spec.tuning.receives_iov;
}

SpecBuilder builder_of(std::vector<const Setting*>& settings, const Inventory& inventory) {
  // The test and the transport decide which options apply, so all the settings go into choosing
  // them.
  SpecBuilder as_given = apply_all(settings, inventory);
  settle_transport(as_given, settings);
  settle_sides(as_given);
  const auto is_out_of_scope = [&](const Setting* setting) {
    const Scope& scope = setting->option->scope;
    return scope.includes != nullptr && !scope.includes(as_given);
  };
  if (std::erase_if(settings, is_out_of_scope) == 0) return as_given;

  // The transport stays, even if the option that implied it, such as -D on an atomic, is gone.
  SpecBuilder builder = apply_all(settings, inventory);
  builder.spec.transport = as_given.spec.transport;
  builder.implies_transport = as_given.implies_transport;
  settle_sides(builder);
  return builder;
}

Spec finish(const SpecBuilder& builder) {
  Spec spec = builder.spec;
  if (spec.name.empty()) spec.name = spec.test->name;
  // The two values of -a and -m are for the first rank and the last, whichever initiates.
  if (spec.reverse) std::swap(spec.initiator, spec.target);
  settle_size_and_defaults(builder, spec);
  if (const std::string fault = type_or_size_fault(spec); !fault.empty()) throw Misfit(fault, spec);
  settle_verification(spec);
  check_memory(spec.initiator);
  check_memory(spec.target);
  // Under a name of ucx_perftest's, a row keeps that tool's one thread.
  spec.self_shaped = spec.initiator.issues_on_gpu() && spec.test->uses(kCopies) &&
                     !builder.names_shape && !builder.has_prefix;

  // No GPU is touched yet. The count is made again once the device has said how wide a warp is.
  spec.senders = count_senders(spec, kNarrowestWarp);
  if (!spec.split && spec.size_bytes > (std::uint64_t{1} << 62U) / spec.senders) {
    throw UsageError("-s times the senders of -T is more bytes than can be counted");
  }
  settle_length(spec);
  spec.outstanding = window_for(builder, spec);
  if (spec.fc_window) spec.fc_window = std::min(*spec.fc_window, spec.outstanding);
  if (spec.tuning.confirms_window) {
    if (spec.fc_window.value_or(spec.outstanding) < spec.outstanding) {
      throw UsageError(
          fmt::format("-F {} splits the window of {}, which --confirm-window completes as one "
                      "batch; leave -F out",
                      *spec.fc_window, spec.outstanding));
    }
    spec.fc_window = spec.outstanding;
  }
  return spec;
}

Spec spec_from_options(const RowOptions& options, const Inventory& inventory,
                       const RowOptions& server) {
  const Settings given = settings_of(options, inventory);
  std::vector<const Setting*> settings;
  for (const Setting& setting : given) settings.push_back(&setting);
  SpecBuilder builder = builder_of(settings, inventory);
  builder.spec.name = options.name;

  SpecBuilder servers{inventory};
  for (const Setting& setting : settings_of(server, inventory)) setting.apply(servers);
  const TransportInfo* transport = inventory.find_transport(builder.spec.transport);
  if (transport != nullptr && transport->keep_server_settings != nullptr) {
    transport->keep_server_settings(builder.spec, servers.spec);
  }
  if (servers.spec.target.gpu && !builder.spec.target.gpu_backend().empty()) {
    builder.spec.target.gpu = servers.spec.target.gpu;
  }
  if (!builder.spec.refusal.empty()) throw UsageError(builder.spec.refusal);
  return finish(builder);
}

}  // namespace perftest::cli
