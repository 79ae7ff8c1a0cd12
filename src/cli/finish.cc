#include "cli/finish.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::cli {
namespace {

std::uint32_t senders_in_block(const Spec& spec, std::uint32_t lanes) {
  if (spec.level == Level::thread) return spec.threads;
  if (spec.level == Level::block) return 1;
  if (spec.threads % lanes != 0) {
    const std::uint32_t below = spec.threads / lanes * lanes;
    throw UsageError(fmt::format(
        "-T {} is not a whole number of {}-lane warps; use {}-T {}, or -L thread", spec.threads,
        lanes, below > 0 ? fmt::format("-T {} or ", below) : "", below + lanes));
  }
  return spec.threads / lanes;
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

Spec finish(const Draft& draft, std::uint64_t size_bytes) {
  Spec spec = draft.spec;
  if (spec.test == nullptr) {
    throw UsageError("no test is named; give -t NAME (see --list), -b FILE or --suite quick");
  }
  if (spec.name.empty()) spec.name = spec.test->name;
  spec.size_bytes = size_bytes;

  const std::uint32_t lanes = find_named(draft.inventory.backends, spec.backend)->warp_lanes;
  spec.threads = draft.threads.value_or(spec.level == Level::thread ? 1 : lanes);
  spec.senders = senders_in_block(spec, lanes) * spec.blocks;
  if (spec.split && size_bytes < spec.senders)
    spec.senders = static_cast<std::uint32_t>(size_bytes);
  if (!spec.split && size_bytes > (std::uint64_t{1} << 62U) / spec.senders) {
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
  return finish(draft, draft.sizes.front());
}

}  // namespace perftest::cli
