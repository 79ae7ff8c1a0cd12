// What the ranks of a collective row decide before anything is allocated.
#pragma once

#include <vector>

#include "device/threaded_work.h"
#include "run/crew.h"
#include "run/equipment.h"
#include "run/order.h"

namespace perftest::run {

// The CPU of each of this rank's host threads.
std::vector<unsigned> threads_of(const Spec& spec, const Part& part);

// Of the GPU if there is one, else of those CPUs.
std::uint64_t cache_bytes(const Context& context, const Equipment& equipment,
                          const std::vector<unsigned>& cpus);

// All ranks call it. Brings `spec` to what will really run, and returns what makes that workload.
// Throws Unavailable if the row cannot run.
device::MakeThreadedWork agree_on_share(Spec& spec, const Context& context, const Part& part,
                                        const Equipment& equipment, Crew& crew);

device::WorkloadConfig make_share(const Spec& spec, const Context& context, const Part& part,
                                  const Equipment& equipment, const Crew& crew);

}  // namespace perftest::run
