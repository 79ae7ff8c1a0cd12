#include "app/deadline.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "app/interrupt.h"

namespace perftest::app {

Deadline::Deadline(std::chrono::milliseconds delay, std::function<void()> action)
    : thread_([delay, action = std::move(action)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wake;
        // Each look takes a core from a sender for some microseconds.
        constexpr std::chrono::milliseconds kBetweenLooks{250};
        while (!stop.stop_requested()) {
          const std::optional<std::chrono::milliseconds> since = time_since_interrupt();
          if (since >= delay) return action();
          wake.wait_for(lock, stop, since ? delay - *since : kBetweenLooks, [] { return false; });
        }
      }) {}

}  // namespace perftest::app
