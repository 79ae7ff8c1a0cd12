// A client and a server finding each other over TCP. Each says two lines before the first frame:
//
//   client: the greeting
//   server: the greeting, and then its challenge
//   client: its own challenge and its proof
//   server: "ready" and its proof, "busy", or "refused" and a word for the cause
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>

#include "control/token.h"
#include "host/file_descriptor.h"

namespace perftest::control {

// A connection whose opening lines are being exchanged.
struct Handshake {
  host::FileDescriptor socket;
  std::string peer{};  // such as "10.0.0.1:40000"
  std::chrono::steady_clock::time_point deadline{};
  std::string challenges{};
  std::string line{};  // as far as it has come
  bool has_hung_up = false;
};

class Server {
 public:
  using Tell = std::function<void(const std::string&)>;

  // A connection that has not said its lines in this time is dropped.
  static constexpr std::chrono::seconds kHandshakeLimit{5};

  // Port 0 takes any free one.
  Server(const std::string& address, std::uint16_t port, Token token = {});

  // Such as "127.0.0.1:13337".
  std::string endpoint() const;
  bool is_on_loopback() const;

  // Waits for a client of the same protocol version that has the token, and must then be admitted
  // or turned away. Any other connection is dropped, and holds nothing up; `tell` hears of each.
  // Returns nothing at the deadline, and once `wake` can be read or is closed.
  std::optional<Handshake> await_client(const Tell& tell,
                                        std::chrono::steady_clock::time_point deadline,
                                        const host::FileDescriptor& wake = {});

  host::FileDescriptor admit(Handshake client) const;
  static void turn_away_as_busy(const Handshake& client);

 private:
  enum class Outcome : std::uint8_t { pending, dropped, proved };

  Outcome advance(Handshake& client, const Tell& tell) const;

  host::FileDescriptor socket_;
  Token token_;
  std::list<Handshake> pending_;
};

// Gives a server that is still starting a few seconds.
host::FileDescriptor connect_to_server(const std::string& host, std::uint16_t port, bool only_ipv6,
                                       std::chrono::nanoseconds timeout, const Token& token = {});

}  // namespace perftest::control
