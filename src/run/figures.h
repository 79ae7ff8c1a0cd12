// The arithmetic that turns a row's totals into the figures of its Record.
#pragma once

#include "core/spec.h"
#include "core/totals.h"

namespace perftest::run {

// The figure by which the row is judged, in the unit that a Record has it in.
double headline_of(const Spec& spec, const Totals& totals);

// Also makes the record ok.
void set_figures(Record& record, const Spec& spec, const Totals& totals);

}  // namespace perftest::run
