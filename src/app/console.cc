#include "app/console.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>

#include <cstdio>

#include "core/text.h"
#include "host/describe.h"

namespace perftest::app {
namespace {

constexpr std::chrono::milliseconds kProgressPeriod{200};
constexpr std::string_view kEraseLine = "\r\x1b[K";

// There is nowhere to report a failure to.
void to_standard_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console()
    : results_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      terminal_(::isatty(STDERR_FILENO) == 1 && host::environment_variable("TERM") != "dumb") {
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Console::share_standard_output() { ::dup2(results_.get(), STDOUT_FILENO); }

void Console::print(std::string_view results) {
  if (results.empty()) return;
  clear_progress();
  results_.write(results, "to standard output");
}

void Console::tell(std::string_view message) {
  clear_progress();
  to_standard_error(printable(message) + '\n');
}

void Console::complain(std::string_view message) { tell(fmt::format("perftest: {}", message)); }

bool Console::wants_progress() const {
  return terminal_ && std::chrono::steady_clock::now() >= next_progress_;
}

void Console::show_progress(const std::string& line) {
  // A line that wraps cannot be erased.
  to_standard_error(fmt::format("{}{:.{}}", kEraseLine, line, terminal_columns() - 1));
  progress_shown_ = true;
  next_progress_ = std::chrono::steady_clock::now() + kProgressPeriod;
}

void Console::clear_progress() {
  if (progress_shown_) to_standard_error(kEraseLine);
  progress_shown_ = false;
}

}  // namespace perftest::app
