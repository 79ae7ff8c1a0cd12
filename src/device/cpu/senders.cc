#include "device/cpu/senders.h"

#include <algorithm>

#include "device/cpu/clock.h"
#include "device/jobs.h"

namespace perftest::cpu {

Senders::Senders(const device::Assignment& assignment)
    : reports_(assignment.spec.senders),
      histograms_(assignment.spec.initiates(assignment.role) ? assignment.spec.senders : 0),
      pieces_(device::piece_table(assignment.spec)) {
  const Spec& spec = assignment.spec;
  if (!is_in(spec.command(), kAtomics)) return;
  kernel::Operands one{};
  one.value.set(spec.size_bytes, 1);
  operands_.assign(std::size_t{spec.senders} * spec.outstanding, one);
}

device::Clocks Senders::clocks() const {
  const Clock& clock = Clock::get();
  return {clock.tick(), clock.tick(), clock.tick() * static_cast<double>(clock.step_ticks())};
}

void Senders::reset() {
  arrivals_ = 0;
  for (kernel::Histogram& histogram : histograms_) histogram = {};
}

void Senders::complete(kernel::Job& job) {
  job.pieces = device::pieces_in(pieces_.data(), pieces_.size());
  job.least_sample_ticks = Clock::get().least_sample_ticks();
  job.sample_ticks = Clock::get().sample_ticks(job.sample_ticks);
  job.operands = operands_.data();
  job.arrivals = &arrivals_;
  job.histograms = histograms_.data();
  job.histogram_count = static_cast<std::uint32_t>(histograms_.size());
}

}  // namespace perftest::cpu
