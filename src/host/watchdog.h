// The last resort against a library call that waits for a rank that will never come.
#pragma once

#include <chrono>
#include <future>
#include <string>
#include <thread>

namespace perftest::host {

// Unless it is destroyed within `limit`, it writes `complaint` to standard error and ends the
// process with exit code 1. Use it only where no result is yet to be saved.
class Watchdog {
 public:
  Watchdog(std::chrono::nanoseconds limit, std::string complaint);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  std::promise<void> done_;
  std::thread thread_;
};

}  // namespace perftest::host
