// How a launcher's ranks connect to each other, over whichever network works.
//
// The listener speaks first, with the greeting and its id. Only a rank that knows that id from the
// launcher answers, and with the job's secret. An address that leads to some other program thus
// never gets the secret, and a connection without the secret is dropped.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "control/event_loop.h"
#include "control/protocol.h"

namespace perftest::control {

using OnConnection = std::function<void(host::FileDescriptor socket)>;

// A random text, for a listener's id or a secret.
std::string make_token();

// A connection whose first bytes are being read.
struct PendingConnection {
  host::FileDescriptor socket;
  std::string expected;
  std::string received{};
  std::optional<Watch> watch{};
};

class RankListener {
 public:
  // Ranks on this host connect to a Unix socket. Only `opens_port` adds a TCP port.
  RankListener(EventLoop& loop, bool opens_port);

  const std::string& id() const { return id_; }
  std::uint16_t port() const { return port_; }

  // Until this is called, connections wait unanswered. `ranks` of them may come at once.
  void start_accepting(std::string secret, int ranks, OnConnection on_connection);

  // Why a connection could not be accepted, if one could not.
  const std::string& error() const { return error_; }

 private:
  void accept_from(const host::FileDescriptor& listening);

  EventLoop& loop_;
  std::string id_ = make_token();
  std::uint16_t port_ = 0;
  std::vector<host::FileDescriptor> sockets_;
  std::list<Watch> watches_;
  std::string secret_;
  std::size_t most_pending_ = 0;
  OnConnection on_connection_;
  std::list<PendingConnection> pending_;
  std::string error_;
};

// Tries every address of the first contact, a moment apart, and a second later those of the others.
// The first to answer is the one connection that it makes.
class RankConnector {
 public:
  RankConnector(EventLoop& loop, const std::vector<Contact>& contacts, std::string secret,
                OnConnection on_connection);

 private:
  void try_address(const Contact& contact, const std::optional<std::string>& address);

  EventLoop& loop_;
  std::string secret_;
  OnConnection on_connection_;
  std::list<Timer> timers_;
  std::list<PendingConnection> pending_;
};

}  // namespace perftest::control
