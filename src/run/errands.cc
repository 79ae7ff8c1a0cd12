#include "run/errands.h"

#include <future>
#include <stdexcept>
#include <thread>
#include <utility>

#include "core/errors.h"

namespace perftest::run {

using namespace std::chrono_literals;

void Errands::run(std::function<void()> work, const Pulse& pulse, std::chrono::nanoseconds grace) {
  if (stuck_) throw std::runtime_error(kStuckCall);
  unwanted_ = false;
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread thread(std::move(task));
  const auto give_up = [&](std::chrono::nanoseconds patience) {
    unwanted_ = true;
    stuck_ = done.wait_for(patience) == std::future_status::timeout;
    stuck_ ? thread.detach() : thread.join();
  };

  const auto start = std::chrono::steady_clock::now();
  try {
    for (std::uint64_t seen = steps_; done.wait_for(10ms) == std::future_status::timeout;) {
      const std::uint64_t before = std::exchange(seen, steps_);
      pulse(seen != before || std::chrono::steady_clock::now() - start < grace);
    }
  } catch (const PeerLost&) {
    give_up(300ms);
    throw;
  } catch (...) {
    // The peer is still there, and must not take this wait for silence.
    unwanted_ = true;
    const auto deadline =
        std::chrono::steady_clock::now() + std::max<std::chrono::nanoseconds>(grace, 4s);
    while (done.wait_for(10ms) == std::future_status::timeout &&
           std::chrono::steady_clock::now() < deadline) {
      try {
        pulse(true);
      } catch (const PeerLost&) {
        break;
      } catch (...) {
        // It has been said already.
      }
    }
    give_up({});
    throw;
  }
  thread.join();
  done.get();
}

void Errands::keep_alive() {
  if (unwanted_) throw std::runtime_error("the row has ended");
  ++steps_;
}

}  // namespace perftest::run
