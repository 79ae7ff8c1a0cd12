// The arithmetic that turns a row's totals into the figures of its Record.
#pragma once

#include "core/series.h"
#include "core/spec.h"
#include "core/totals.h"

namespace perftest::run {

// The figure by which the row is judged, in the unit that a Record has it in.
double headline_of(const Spec& spec, const Totals& totals);

// Also makes the record ok.
void set_figures(Record& record, const Spec& spec, const Totals& totals);

// The figures of --load, for a row that has `loaded` beside it.
Load::Figures load_figures(const Spec& spec, const LoadTotals& load, const Totals& loaded);

// `totals` are those of all `ranks` together, and their time is not zero.
PointFigures point_figures(const Spec& spec, const PointTotals& totals, int ranks);

}  // namespace perftest::run
