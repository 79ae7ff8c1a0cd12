// A Result as a Record.
#pragma once

#include "core/record.h"

namespace perftest::run {

Record to_record(const Result& result);

}  // namespace perftest::run
