// A client and a server finding each other over TCP.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include "host/file_descriptor.h"

namespace perftest::control {

class Server {
 public:
  // Port 0 takes any free one.
  Server(const std::string& address, std::uint16_t port);

  // Such as "127.0.0.1:13337".
  std::string endpoint() const;

  // Waits, without limit, for a client of the same protocol version, and returns its socket. Any
  // other connection is dropped, and holds nothing up. `tell` hears of each.
  host::FileDescriptor accept(const std::function<void(const std::string&)>& tell) const;

 private:
  host::FileDescriptor socket_;
};

// Gives a server that is still starting a few seconds.
host::FileDescriptor connect_to_server(const std::string& host, std::uint16_t port, bool only_ipv6,
                                       std::chrono::nanoseconds timeout);

}  // namespace perftest::control
