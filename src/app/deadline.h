// A launcher passes Ctrl-C on as SIGTERM, and kills its ranks a second later.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace perftest::app {

// Calls `action` on a thread of its own, `delay` after an interrupt, if it still exists by then.
class Deadline {
 public:
  Deadline(std::chrono::milliseconds delay, std::function<void()> action);

 private:
  std::jthread thread_;
};

}  // namespace perftest::app
