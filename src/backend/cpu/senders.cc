#include "backend/cpu/senders.h"

#include "backend/cpu/clock.h"
#include "backend/jobs.h"

namespace perftest::cpu {

Senders::Senders(const backend::Assignment& assignment)
    : reports_(assignment.spec.senders),
      histograms_(assignment.role == Role::initiator ? assignment.spec.senders : 0),
      pieces_(backend::piece_table(assignment.spec)) {}

backend::Clocks Senders::clocks() const { return {Clock::get().tick(), Clock::get().tick()}; }

void Senders::reset() {
  arrivals_ = 0;
  for (kernel::Histogram& histogram : histograms_) histogram = {};
}

void Senders::complete(kernel::Job& job) {
  job.pieces = backend::pieces_in(pieces_.data(), pieces_.size());
  job.arrivals = &arrivals_;
  job.histograms = histograms_.data();
  job.histogram_count = static_cast<std::uint32_t>(histograms_.size());
}

}  // namespace perftest::cpu
