// Standard output, which carries results alone, and standard error, which carries all else.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "host/file_descriptor.h"

namespace perftest::app {

class Console {
 public:
  // Takes standard output for itself, and points descriptor 1 at standard error: UCX logs there.
  Console();

  // Throws if the text cannot be written.
  void print(std::string_view results);

  // One line on standard error.
  void tell(std::string_view message);
  void complain(std::string_view message);

  // Gives descriptor 1 back, so that what libraries print joins the results.
  void share_standard_output();

  bool is_terminal() const { return terminal_; }
  // True a few times a second, and never unless standard error is a terminal.
  bool wants_progress() const;
  // Stays until the next output.
  void show_progress(const std::string& line);

 private:
  void clear_progress();

  host::FileDescriptor results_;
  bool terminal_;
  bool progress_shown_ = false;
  std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace perftest::app
