// A connection between two ranks that a test can watch and break.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "control/socket.h"

namespace perftest::test {

// Passes frames between two sockets, in an event loop.
class Wire {
 public:
  Wire(control::EventLoop& loop, std::array<host::FileDescriptor, 2> sockets);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;

  // Sends bytes of the test's own to the rank at that end.
  void inject(std::size_t end, const control::Frame& frame) { ends_.at(end).value().send(frame); }

  // Sees each frame. One for which this returns false is dropped without a trace.
  std::function<bool(const control::Frame&)> passes = [](const control::Frame&) { return true; };

 private:
  std::array<std::optional<control::FrameSocket>, 2> ends_;
};

}  // namespace perftest::test
