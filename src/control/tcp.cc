#include "control/tcp.h"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "control/protocol.h"
#include "control/rendezvous.h"
#include "core/errors.h"
#include "core/text.h"

namespace perftest::control {
namespace {

using std::chrono::steady_clock;

constexpr std::string_view kGreetingStem = kGreeting.substr(0, kGreeting.rfind(' '));

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

Addresses resolve(const std::string& host, std::uint16_t port, bool only_ipv6 = false) {
  addrinfo hints{};
  hints.ai_family = only_ipv6 ? AF_INET6 : AF_UNSPEC;
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (status != 0) {
    throw std::runtime_error(fmt::format("cannot resolve '{}': {}", host, ::gai_strerror(status)));
  }
  return {found, ::freeaddrinfo};
}

// Sleeps until one of the sockets is ready. False if none was by the deadline.
bool await_sockets(std::span<pollfd> sockets, steady_clock::time_point deadline) {
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now());
    const auto slice = static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 60'000));
    const int ready = ::poll(sockets.data(), sockets.size(), slice);
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) throw_errno("cannot wait for a socket");
    if (steady_clock::now() >= deadline) return false;
  }
}

bool await_socket(const host::FileDescriptor& socket, short events,
                  steady_clock::time_point deadline) {
  pollfd entry{socket.get(), events, 0};
  return await_sockets({&entry, 1}, deadline);
}

// `query` is getsockname or getpeername.
std::string endpoint_of(const host::FileDescriptor& socket, decltype(&::getsockname) query) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t length = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (query(socket.get(), address, &length) != 0 ||
      ::getnameinfo(address, length, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return "an unknown address";
  }
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                       : fmt::format("{}:{}", host.data(), port.data());
}

void switch_on(const host::FileDescriptor& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.get(), level, option, &on, sizeof on);
}

// Takes no byte beyond the line, since frames may follow it. True once the line has ended, or is
// too long, or the other side has hung up. The line keeps its newline.
bool read_line(Handshake& handshake) {
  const std::size_t most = handshake.challenges.empty() ? kGreeting.size() : 128;
  while (!handshake.line.ends_with('\n') && handshake.line.size() < most) {
    char byte = 0;
    const ssize_t count = ::recv(handshake.socket.get(), &byte, 1, 0);
    if (count <= 0)
      return handshake.has_hung_up = count == 0 || (errno != EAGAIN && errno != EINTR);
    handshake.line += byte;
  }
  return true;
}

// The two words of a line. The second may be empty.
std::pair<std::string, std::string> take_words_of_line(Handshake& handshake) {
  const std::string line = std::exchange(handshake.line, {});
  const std::vector<std::string_view> words = split(split(line, '\n').front(), ' ');
  return {std::string(words.front()), std::string(words.size() > 1 ? words[1] : "")};
}

// A fresh socket has room for a few lines. If the other end is gone, the next read says so.
void say(const Handshake& handshake, std::string_view text) {
  ::send(handshake.socket.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::string_view complaint_about(std::string_view greeting) {
  return greeting.starts_with(kGreetingStem)
             ? "is a perftest of another protocol version; use the same release on both sides"
             : "is not this program (ucx_perftest's protocol is not spoken)";
}

host::FileDescriptor release(Handshake handshake) {
  switch_on(handshake.socket, IPPROTO_TCP, TCP_NODELAY);
  return std::move(handshake.socket);
}

// The ways in which a client's token does not fit the server's.
struct Refusal {
  std::string_view word;
  std::string_view of_client;
  std::string_view of_server;
};

constexpr std::array<Refusal, 3> kRefusals{{
    {"missing", "has no token", "needs a token; give --token-file"},
    {"unexpected", "has a token, and this server none",
     "has no token, and so cannot prove who it is; give --token-file to both sides"},
    {"wrong", "has the wrong token", "has another token than the one in --token-file"},
}};

// Returns the connected socket, or leaves the cause in `error`.
host::FileDescriptor try_connect(const addrinfo& address, steady_clock::time_point deadline,
                                 int& error) {
  host::FileDescriptor socket(::socket(address.ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (!socket.valid() ||
      (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)) {
    error = errno;
  } else if (!await_socket(socket, POLLOUT, deadline)) {
    error = ETIMEDOUT;
  } else {
    socklen_t length = sizeof error;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &length);
    if (error == 0) return socket;
  }
  return {};
}

host::FileDescriptor connect_with_retries(const std::string& host, std::uint16_t port,
                                          bool only_ipv6, std::chrono::nanoseconds timeout) {
  constexpr std::chrono::nanoseconds kStartUp = std::chrono::seconds(3);
  const Addresses addresses = resolve(host, port, only_ipv6);
  const auto start = steady_clock::now();
  for (;;) {
    int error = 0;
    bool refused = false;
    for (const addrinfo* address = addresses.get(); address != nullptr;
         address = address->ai_next) {
      if (auto socket = try_connect(*address, start + timeout, error); socket.valid()) {
        return socket;
      }
      refused = refused || error == ECONNREFUSED;
    }
    if (!refused || steady_clock::now() - start >= std::min(timeout, kStartUp)) {
      throw std::runtime_error(
          fmt::format("cannot connect to {} port {}: {}; start `perftest` there first", host, port,
                      std::generic_category().message(refused ? ECONNREFUSED : error)));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Server::Server(const std::string& address, std::uint16_t port, Token token)
    : token_(std::move(token)) {
  const Addresses addresses = resolve(address, port);
  socket_ = host::FileDescriptor(::socket(addresses->ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (socket_.valid()) switch_on(socket_, SOL_SOCKET, SO_REUSEADDR);
  if (!socket_.valid() || ::bind(socket_.get(), addresses->ai_addr, addresses->ai_addrlen) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw_errno(fmt::format("cannot listen on {} port {} (see --bind and -p)", address, port));
  }
}

std::string Server::endpoint() const { return endpoint_of(socket_, ::getsockname); }

bool Server::is_on_loopback() const {
  return starts_with_any(endpoint(),
                         std::to_array<std::string_view>({"127.", "[::1]", "[::ffff:127."}));
}

Server::Outcome Server::advance(Handshake& client, const Tell& tell) const {
  const auto drop = [&](std::string_view why) {
    tell(fmt::format("Dropped a connection from {}, which {}", client.peer, why));
    return Outcome::dropped;
  };
  if (!read_line(client)) {
    if (steady_clock::now() < client.deadline) return Outcome::pending;
    return drop(fmt::format("was silent for {} s", kHandshakeLimit.count()));
  }
  if (client.challenges.empty()) {
    const std::string greeting = std::exchange(client.line, {});
    if (greeting.starts_with(kGreetingStem)) say(client, kGreeting);
    if (greeting != kGreeting) return drop(complaint_about(greeting));
    client.challenges = make_token();
    say(client, client.challenges + '\n');
    return Outcome::pending;
  }
  if (client.has_hung_up) return drop("hung up");

  const auto [challenge, proof] = take_words_of_line(client);
  client.challenges += ' ' + challenge;
  if (token_.accepts(proof, Token::Prover::client, client.challenges)) return Outcome::proved;
  const Refusal& refusal = kRefusals.at(!token_.has_secret()       ? 1
                                        : proof == Token::kNoProof ? 0
                                                                   : 2);
  say(client, fmt::format("refused {}\n", refusal.word));
  return drop(refusal.of_client);
}

std::optional<Handshake> Server::await_client(const Tell& tell, steady_clock::time_point deadline,
                                              const host::FileDescriptor& wake) {
  constexpr std::size_t kMostPending = 64;
  while (steady_clock::now() < deadline) {
    std::vector<pollfd> sockets{{wake.get(), POLLIN, 0}, {socket_.get(), POLLIN, 0}};
    for (const Handshake& each : pending_) sockets.push_back({each.socket.get(), POLLIN, 0});
    await_sockets(sockets,
                  pending_.empty() ? deadline : std::min(deadline, pending_.front().deadline));
    if (sockets.front().revents != 0) break;

    for (auto client = pending_.begin(); client != pending_.end();) {
      const Outcome outcome = advance(*client, tell);
      if (outcome == Outcome::pending) {
        ++client;
        continue;
      }
      Handshake done = std::move(*client);
      client = pending_.erase(client);
      if (outcome == Outcome::proved) return done;
    }
    host::FileDescriptor accepted(::accept4(socket_.get(), nullptr, nullptr, kSocketFlags));
    if (!accepted.valid()) continue;
    std::string peer = endpoint_of(accepted, ::getpeername);
    pending_.push_back(
        {std::move(accepted), std::move(peer), steady_clock::now() + kHandshakeLimit});
    if (pending_.size() > kMostPending) pending_.pop_front();
  }
  return std::nullopt;
}

host::FileDescriptor Server::admit(Handshake client) const {
  say(client, fmt::format("ready {}\n", token_.proof(Token::Prover::server, client.challenges)));
  return release(std::move(client));
}

void Server::turn_away_as_busy(const Handshake& client) { say(client, "busy\n"); }

host::FileDescriptor connect_to_server(const std::string& host, std::uint16_t port, bool only_ipv6,
                                       std::chrono::nanoseconds timeout, const Token& token) {
  Handshake server{connect_with_retries(host, port, only_ipv6, timeout)};
  const auto deadline = steady_clock::now() + timeout;
  const auto fail = [&](std::string_view why) {
    throw std::runtime_error(fmt::format("the server at {} port {} {}", host, port, why));
  };
  const auto await_line = [&] {
    while (!read_line(server)) {
      if (await_socket(server.socket, POLLIN, deadline)) continue;
      fail("does not answer as this program would (ucx_perftest's protocol is not spoken)");
    }
  };

  say(server, kGreeting);
  await_line();
  if (const std::string greeting = std::exchange(server.line, {}); greeting != kGreeting) {
    fail(complaint_about(greeting));
  }
  const std::string own_challenge = server.challenges = make_token();
  await_line();
  server.challenges = take_words_of_line(server).first + ' ' + own_challenge;
  say(server,
      fmt::format("{} {}\n", own_challenge, token.proof(Token::Prover::client, server.challenges)));

  await_line();
  const auto [answer, detail] = take_words_of_line(server);
  if (answer == "busy") fail("is busy with another client; try again later");
  for (const Refusal& refusal : kRefusals) {
    if (answer == "refused" && detail == refusal.word) fail(refusal.of_server);
  }
  if (answer != "ready") fail("has closed the connection");
  if (!token.accepts(detail, Token::Prover::server, server.challenges)) {
    fail("has not proved that it has the token");
  }
  return release(std::move(server));
}

}  // namespace perftest::control
