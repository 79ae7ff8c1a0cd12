// Two ranks at the ends of a connected stream socket.
#pragma once

#include <poll.h>

#include <span>

#include "bootstrap/bootstrap.h"
#include "host/file_descriptor.h"

namespace perftest::bootstrap {

// Each message goes as a 32-bit big-endian length and that many bytes.
class SocketBootstrap : public Bootstrap {
 public:
  SocketBootstrap(int rank, host::FileDescriptor socket);

  int rank() const override { return rank_; }
  int size() const override { return 2; }
  void send(int peer, std::string_view message, std::chrono::nanoseconds timeout) override;
  std::optional<std::string> receive(int peer, std::chrono::nanoseconds patience) override;

 private:
  std::optional<std::string> take_message();

  int rank_;
  host::FileDescriptor socket_;
  std::string received_;
};

// Sleeps until one of the sockets is ready. False if none was by the deadline.
bool await_sockets(std::span<pollfd> sockets, std::chrono::steady_clock::time_point deadline);
bool await_socket(const host::FileDescriptor& socket, short events,
                  std::chrono::steady_clock::time_point deadline);

}  // namespace perftest::bootstrap
