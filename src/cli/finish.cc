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

// What the scopes go by.
void settle_test(SpecBuilder& builder) {
  Spec& spec = builder.spec;
  if (spec.test == nullptr) {
    throw Incomplete("no test is named; give -t NAME (see --list), -b FILE or --suite quick");
  }
  const bool widens = builder.takes_window && builder.outstanding.value_or(1) > 1 &&
                      spec.test->pattern == Pattern::one_at_a_time;
  if (widens && spec.command() == Command::get) spec.test = find_test("get_bw").test;
  spec.pattern = widens ? Pattern::stream : spec.test->pattern;

  const Tuning& tuning = spec.tuning;
  const bool asks_for_uct = !tuning.uct_transport.empty() || !tuning.uct_device.empty() ||
                            is_uct(tuning.layout.value_or(DataLayout::contig));
  if (spec.test->computes()) {
    spec.transport.clear();
  } else if (builder.names_transport) {
    return;
  } else if (spec.test->work == Work::allgather) {
    spec.transport = kAutoTransport;
  } else if (asks_for_uct && is_in(spec.command(), kOneSided | kSetOf<Command::am>)) {
    spec.transport = "uct";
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
  if (spec.transport == "uct" && spec.command() == Command::am) return 1;
  if (spec.verify != Verify::all) return spec.test->default_window;
  // Each message in the window then has memory of its own. Two keep sender and checker both busy.
  const std::uint64_t fitting = 64 * kMiB / std::max<std::uint64_t>(iteration_bytes(spec), 1);
  return static_cast<std::uint32_t>(
      std::min<std::uint64_t>(std::max<std::uint64_t>(fitting, 2), spec.test->default_window));
}

// Empty if the size suits the test.
std::string size_fault(const Spec& spec) {
  const std::string given = fmt::format("-s {}: ", spec.size_bytes);
  const TestInfo& test = *spec.test;
  if (test.uses(kAtomics) && spec.size_bytes != 4 && spec.size_bytes != 8) {
    return given + "an atomic operation has 4 or 8 bytes";
  }
  if (spec.self_sized) return {};
  if (spec.size_bytes == 0 && (spec.split || !test.uses(kTagged | kSetOf<Command::am>))) {
    return given + "only tag and am tests without --split can send an empty message";
  }
  if (test.computes() && spec.size_bytes % spec.type.bytes() != 0) {
    return given + fmt::format("an array of {} has a multiple of {} bytes", spec.type.name(),
                               spec.type.bytes());
  }
  const std::uint64_t longest = *std::max_element(spec.pieces.begin(), spec.pieces.end());
  if (spec.tuning.stride_bytes > 0 && longest > spec.tuning.stride_bytes) {
    return fmt::format("-i {}: an element of -s has {} bytes, and would overlap the next",
                       spec.tuning.stride_bytes, longest);
  }
  return {};
}

void settle_size(const SpecBuilder& builder, Spec& spec) {
  spec.self_sized = spec.test->computes() && !builder.names_size;
  if (spec.self_sized) spec.pieces = {0};
  if (spec.test->work == Work::fma_chains && spec.pieces.size() == 1 &&
      spec.pieces[0] % spec.type.bytes() == 0) {
    // Chains run in whole sets, which in any instruction set divide this.
    spec.pieces[0] = round_up(spec.pieces[0], 224 * spec.type.bytes());
  }
  spec.size_bytes = std::accumulate(spec.pieces.begin(), spec.pieces.end(), std::uint64_t{0});
  if (!spec.test->uses(kPiecewise) && !spec.tuning.issues_iov() && !spec.tuning.receives_iov) {
    spec.pieces = {spec.size_bytes};
  }
  if (spec.split && spec.pieces.size() > 1) {
    throw UsageError("--split cannot share out a message of several elements; give -s one");
  }
}

void settle_verification(Spec& spec) {
  if (spec.verify != Verify::all) return;
  // An add, like a computation, shows only in the final value, which thus checks them all.
  if (spec.test->work != Work::transfer || spec.command() == Command::add)
    spec.verify = Verify::last;
  if (spec.bidir && spec.test->uses(~kFetches & ~kAtomics)) {
    throw UsageError(
        "--bidir and --verify all would have one thread send and check; give one of them");
  }
}

}  // namespace

SpecBuilder builder_of(std::vector<const Setting*>& settings, const Inventory& inventory) {
  for (;;) {
    SpecBuilder builder = apply_all(settings, inventory);
    const auto misapplied = [&](const Setting* setting) {
      const Scope& scope = setting->option->scope;
      return scope.includes != nullptr && !scope.includes(builder);
    };
    const std::string transport = builder.spec.transport;
    if (std::erase_if(settings, misapplied) == 0) return builder;
    // One that is gone, such as -D on an atomic, may have chosen the transport.
    if (transport == "uct" && apply_all(settings, inventory).spec.transport != transport) {
      static const Setting uct{find_option("transport"), "uct"};
      settings.push_back(&uct);
    }
  }
}

Spec finish(const SpecBuilder& builder) {
  Spec spec = builder.spec;
  if (spec.name.empty()) spec.name = spec.test->name;
  if (spec.test->work == Work::hello && !spec.duration) {
    spec.iterations = spec.iterations.value_or(1);
    spec.warmup_iterations = spec.warmup_iterations.value_or(0);
  }
  settle_size(builder, spec);
  if (const std::string fault = size_fault(spec); !fault.empty()) throw Misfit(fault, spec);
  settle_verification(spec);
  check_memory(spec.initiator);
  check_memory(spec.target);

  // No GPU is touched yet. The count is made again once the device has said how wide a warp is.
  spec.senders = count_senders(spec, kNarrowestWarp);
  if (!spec.split && spec.size_bytes > (std::uint64_t{1} << 62U) / spec.senders) {
    throw UsageError("-s times the senders of -T is more bytes than can be counted");
  }
  spec.outstanding = window_for(builder, spec);
  if (spec.fc_window) spec.fc_window = std::min(*spec.fc_window, spec.outstanding);
  return spec;
}

Spec spec_from_options(const RowOptions& recipe, const Inventory& inventory, const Settings& own) {
  Settings given;
  for (const auto& [name, value] : recipe.options) {
    const Option* option = find_option(name);
    if (option == nullptr || !option->is_per_row() || given.size() > option_table().size()) {
      throw UsageError(fmt::format("--{} is not an option of a test in this release", name));
    }
    given.push_back({option, value});
  }
  std::vector<const Setting*> settings;
  for (const Setting& setting : given) settings.push_back(&setting);
  SpecBuilder builder = builder_of(settings, inventory);
  builder.spec.name = recipe.name;

  SpecBuilder servers{inventory};
  for (const Setting& setting : own) setting.apply(servers);
  if (builder.spec.transport == "uct" && !servers.spec.tuning.uct_device.empty()) {
    builder.spec.tuning.uct_device = servers.spec.tuning.uct_device;
  }
  if (servers.spec.target.gpu && !builder.spec.target.gpu_backend().empty()) {
    builder.spec.target.gpu = servers.spec.target.gpu;
  }
  if (!builder.spec.refusal.empty()) throw UsageError(builder.spec.refusal);
  return finish(builder);
}

}  // namespace perftest::cli
