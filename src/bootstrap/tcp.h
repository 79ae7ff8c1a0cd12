// A client and a server finding each other over TCP.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "bootstrap/bootstrap.h"
#include "host/file_descriptor.h"

namespace perftest::bootstrap {

class Listener {
 public:
  // Port 0 takes any free one.
  Listener(const std::string& address, std::uint16_t port);

  // Such as "127.0.0.1:13337".
  std::string endpoint() const;

  // Waits, without limit, for a client of the same protocol version, and returns rank 1. Any other
  // connection is dropped, and holds nothing up. `tell` hears of each.
  std::unique_ptr<Bootstrap> accept(const std::function<void(const std::string&)>& tell) const;

 private:
  host::FileDescriptor socket_;
};

// Returns rank 0. Gives a server that is still starting a few seconds.
std::unique_ptr<Bootstrap> connect_to_server(const std::string& host, std::uint16_t port,
                                             bool only_ipv6, std::chrono::nanoseconds timeout);

}  // namespace perftest::bootstrap
