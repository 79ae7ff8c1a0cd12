#include "host/watchdog.h"

#include <unistd.h>

#include <cstdlib>
#include <tuple>
#include <utility>

#include "core/errors.h"

namespace perftest::host {

Watchdog::Watchdog(std::chrono::nanoseconds limit, std::string complaint)
    : thread_([limit, complaint = std::move(complaint), done = done_.get_future()] {
        if (done.wait_for(limit) == std::future_status::ready) return;
        const std::string line = complaint.empty() ? "" : "perftest: " + complaint + '\n';
        std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
        std::_Exit(static_cast<int>(ExitCode::failure));
      }) {}

Watchdog::~Watchdog() {
  done_.set_value();
  thread_.join();
}

}  // namespace perftest::host
