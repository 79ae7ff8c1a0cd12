#include "app/job_needs.h"

#include <algorithm>

#include "core/errors.h"
#include "device/layout.h"
#include "host/memory.h"

namespace perftest::app {
namespace {

// Next to nothing for a row that will be refused as too large anyway.
std::uint64_t symmetric_bytes_of(const Spec& spec, bool to_itself, std::uint64_t available) {
  try {
    const device::Layout layout(spec);
    const std::uint64_t first = layout.region_bytes(Role::initiator);
    const std::uint64_t second = layout.region_bytes(Role::target);
    const std::uint64_t bytes = to_itself ? first + second : std::max(first, second);
    if (!spec.global && bytes <= available) return bytes;
  } catch (const Unavailable&) {
    // As above.
  }
  return 1;
}

}  // namespace

JobNeeds job_needs(const cli::Plan* plan, bool is_only_rank) {
  JobNeeds config;
  if (plan == nullptr) return {false, true};
  const std::uint64_t available = host::available_memory_bytes().value_or(~std::uint64_t{0});
  for (const cli::Row& row : plan->rows) {
    const Spec& spec = row.spec;
    const bool may_call_mpi = spec.transport == "mpi" || spec.transport == "shmem" ||
                              (spec.transport == kAutoTransport && spec.test->uses(kTagged));
    if (!may_call_mpi || !spec.refusal.empty() || (spec.test->participants == Participants::all)) continue;
    const bool to_itself = is_only_rank || spec.pairing == Pairing::itself;
    config.threaded |= spec.senders > 1 || to_itself;
    if (spec.transport != "shmem") continue;
    config.may_use_shmem = true;
    config.symmetric_bytes =
        std::max(config.symmetric_bytes, symmetric_bytes_of(spec, to_itself, available));
  }
  return config;
}

}  // namespace perftest::app
