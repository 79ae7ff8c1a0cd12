// How ranks pass set-up messages to each other. No measured byte goes this way.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace perftest::bootstrap {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{16} << 20U;

// Messages between two ranks arrive whole and in order. Both calls throw PeerLost, with the bare
// cause, once they know that the peer is gone. One thread at a time uses a bootstrap.
class Bootstrap {
 public:
  Bootstrap() = default;
  Bootstrap(const Bootstrap&) = delete;
  Bootstrap& operator=(const Bootstrap&) = delete;
  virtual ~Bootstrap() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  // Gives up on a peer that takes nothing for `timeout`.
  virtual void send(int peer, std::string_view message, std::chrono::nanoseconds timeout) = 0;

  // Sleeps until there is a message, for about `patience` at most.
  virtual std::optional<std::string> receive(int peer, std::chrono::nanoseconds patience) = 0;

  // Says that a peer was lost, so that closing down must not wait for the others.
  virtual void abandon() {}
};

}  // namespace perftest::bootstrap
