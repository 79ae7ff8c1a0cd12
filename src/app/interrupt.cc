#include "app/interrupt.h"

#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <ctime>

// glibc's name for the system call itself. UCX replaces sigaction(), and is not ready this early.
extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*);  // NOLINT

namespace perftest::app {
namespace {

// When the first signal came, or 0.
std::atomic<std::int64_t> first_signal_ms{0};
std::atomic<int> descriptor_to_wake{-1};
bool was_hangup_ignored = false;

void note_hangup_action() {
  struct sigaction action {};
  was_hangup_ignored = __sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

// The loader calls this before the constructors of any library.
[[gnu::used, gnu::section(".preinit_array")]] void (*const kBeforeLibraries)() = note_hangup_action;

std::int64_t clock_ms() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
}

void on_signal(int signal) {
  const int saved_errno = errno;
  const std::int64_t now_ms = clock_ms();
  std::int64_t first_ms = 0;
  if (!first_signal_ms.compare_exchange_strong(first_ms, now_ms) && now_ms - first_ms > 1000) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  ::eventfd_write(descriptor_to_wake, 1);
  errno = saved_errno;
}

}  // namespace

void restore_hangup() { std::signal(SIGHUP, was_hangup_ignored ? SIG_IGN : SIG_DFL); }

InterruptCatcher::InterruptCatcher(int wake_descriptor) {
  descriptor_to_wake = wake_descriptor;
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  if (!was_hangup_ignored) ::sigaction(SIGHUP, &action, nullptr);
}

InterruptCatcher::~InterruptCatcher() { descriptor_to_wake = -1; }

bool interrupted() { return first_signal_ms != 0; }

}  // namespace perftest::app
