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

std::uint32_t window_of(const Draft& draft, const Spec& spec) {
  if (spec.test->pattern != Pattern::stream) return 1;
  if (draft.outstanding) return *draft.outstanding;
  if (spec.verify != Verify::all) return spec.test->default_window;
  // Each message in the window then has memory of its own. Two keep sender and checker both busy.
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(
      std::max<std::uint64_t>(64 * kMiB / iteration_bytes(spec), 2), spec.test->default_window));
}

}  // namespace

Spec finish(const Draft& draft) {
  Spec spec = draft.spec;
  if (spec.test == nullptr) {
    throw UsageError("no test is named; give -t NAME (see --list), -b FILE or --suite quick");
  }
  if (spec.name.empty()) spec.name = spec.test->name;
  spec.size_bytes = std::accumulate(spec.pieces.begin(), spec.pieces.end(), std::uint64_t{0});
  if (!spec.test->is_piecewise()) spec.pieces = {spec.size_bytes};
  if (spec.split && spec.pieces.size() > 1) {
    throw UsageError("--split cannot share out a message of several puts; give -s one element");
  }
  check_memory(spec.initiator);
  check_memory(spec.target);

  // No GPU is touched yet. The count is made again once the device has said how wide a warp is.
  spec.senders = count_senders(spec, kNarrowestWarp);
  if (!spec.split && spec.size_bytes > (std::uint64_t{1} << 62U) / spec.senders) {
    throw UsageError("-s times the senders of -T is more bytes than can be counted");
  }

  spec.outstanding = window_of(draft, spec);
  if (spec.fc_window) spec.fc_window = std::min(*spec.fc_window, spec.outstanding);
  if (spec.test->pattern != Pattern::ping_pong) spec.fence = spec.quiet_each = false;
  return spec;
}

Spec follow_recipe(const Recipe& recipe, const Inventory& inventory) {
  Draft draft{inventory};
  draft.spec.name = recipe.name;
  for (const auto& [name, value] : recipe.options) {
    const Option* option = find_option(name);
    if (option == nullptr || !option->is_per_row()) {
      throw UsageError(fmt::format("--{} is not an option of a test in this release", name));
    }
    Setting{option, value}.apply(draft);
  }
  return finish(draft);
}

}  // namespace perftest::cli
