// Prometheus' text format, for the node exporter's textfile collector: gauges in base units.
#pragma once

#include <memory>

#include "output/printer.h"

namespace perftest::output {

std::unique_ptr<Printer> make_prometheus_printer();

}  // namespace perftest::output
