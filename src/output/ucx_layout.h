// ucx_perftest's layouts, column for column. Their MB is 2^20 bytes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "output/printer.h"

namespace perftest::output {

struct UcxStyle {
  bool final_only = false;     // -f
  bool as_csv = false;         // -v
  bool groups_digits = false;  // -N
  bool extra_info = false;     // -X
  bool says_latency = false;   // in the title, in place of "overhead"
  bool shows_banner = false;   // the box that ucx_perftest's server, and so its -l, prints for a -t
  bool names_atomic = false;   // that -t is an atomic, whose layout the box gives as "short"
  bool shows_size = false;     // as one more label
  std::vector<std::string> batch_files{};
};

std::unique_ptr<Printer> make_ucx_printer(UcxStyle style);

}  // namespace perftest::output
