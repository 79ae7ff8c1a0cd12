// ucx_perftest's layouts, column for column. Their MB is 2^20 bytes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "report/printer.h"

namespace perftest::report {

struct UcxStyle {
  bool final_only = false;     // -f
  bool as_csv = false;         // -v
  bool groups_digits = false;  // -N
  bool extra_info = false;     // -X
  bool names_test = false;     // the command line has a -t, which the title then follows
  bool shows_banner = false;   // as its server does, and so -l
  bool shows_size = false;     // as one more label
  std::vector<std::string> batch_files{};
};

std::unique_ptr<Printer> make_ucx_printer(UcxStyle style);

}  // namespace perftest::report
