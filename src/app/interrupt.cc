#include "app/interrupt.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace perftest::app {
namespace {

// When the first signal came, or 0.
std::atomic<std::int64_t> first_signal_ms{0};

std::int64_t clock_ms() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
}

void on_signal(int signal) {
  const std::int64_t now_ms = clock_ms();
  std::int64_t first_ms = 0;
  if (!first_signal_ms.compare_exchange_strong(first_ms, now_ms) && now_ms - first_ms > 1000) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return first_signal_ms != 0; }

std::optional<std::chrono::milliseconds> time_since_interrupt() {
  if (!interrupted()) return std::nullopt;
  return std::chrono::milliseconds(clock_ms() - first_signal_ms);
}

}  // namespace perftest::app
