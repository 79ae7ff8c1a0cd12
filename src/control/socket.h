// Frames on a connected stream socket.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "control/event_loop.h"
#include "control/protocol.h"
#include "host/file_descriptor.h"

namespace perftest::control {

// The two ends of a new connection on this host.
std::array<host::FileDescriptor, 2> make_socket_pair();

// A frame with its header.
std::string pack(const Frame& frame);

// Collects what comes from a socket, and cuts it into frames.
class FrameReader {
 public:
  // Takes what the socket has, without waiting. Throws PeerLost once the connection has ended.
  void read_from(const host::FileDescriptor& socket);
  // Throws PeerLost if the length is over the limit.
  std::optional<Frame> take();

 private:
  std::string received_;
  std::size_t taken_ = 0;
};

// A socket in an event loop. Sending never waits: what does not fit is queued.
class FrameSocket {
 public:
  // `on_end` is called once, with the cause, after all frames that came before the end. An
  // `on_frame` that throws PeerLost ends the connection. Either may destroy the socket.
  FrameSocket(EventLoop& loop, host::FileDescriptor socket, std::function<void(Frame)> on_frame,
              std::function<void(const std::string& cause)> on_end);

  void send(const Frame& frame);
  bool has_unsent_frames() const { return !unsent_.empty(); }

  // The other end reads to the end of what was queued, and then finds the connection closed.
  void finish_sending();

  // Whether this is a TCP connection on which the other host has acknowledged nothing for `time`.
  // The kernel of a stopped process still does, so then the network is at fault.
  bool is_unacknowledged_for(Duration time) const;

 private:
  void flush();
  void on_ready();

  host::FileDescriptor socket_;
  std::function<void(Frame)> on_frame_;
  std::function<void(const std::string&)> on_end_;
  FrameReader reader_;
  std::string unsent_;
  bool finishes_ = false;
  std::optional<Watch> watch_;
  std::shared_ptr<bool> exists_ = std::make_shared<bool>();
};

}  // namespace perftest::control
