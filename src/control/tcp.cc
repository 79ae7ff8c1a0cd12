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
#include "core/errors.h"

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

// A connection whose greeting is being read.
struct Handshake {
  host::FileDescriptor socket;
  std::string said{};
  bool hung_up = false;

  void read() {
    std::array<char, kGreeting.size()> piece{};
    const ssize_t bytes = ::recv(socket.get(), piece.data(), piece.size() - said.size(), 0);
    if (bytes > 0) said.append(piece.data(), static_cast<std::size_t>(bytes));
    hung_up = bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR);
  }

  bool finished() const { return hung_up || said.size() == kGreeting.size(); }

  // A fresh socket has room for the greeting. If the other end is gone, the next read says so.
  void greet() const { ::send(socket.get(), kGreeting.data(), kGreeting.size(), MSG_NOSIGNAL); }

  std::string_view complaint() const {
    return said.starts_with(kGreetingStem)
               ? "is a perftest of another protocol version; use the same release on both sides"
               : "is not this program (ucx_perftest's protocol is not spoken)";
  }

  host::FileDescriptor release() {
    switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
    return std::move(socket);
  }
};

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

Server::Server(const std::string& address, std::uint16_t port) {
  const Addresses addresses = resolve(address, port);
  socket_ = host::FileDescriptor(::socket(addresses->ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (socket_.valid()) switch_on(socket_, SOL_SOCKET, SO_REUSEADDR);
  if (!socket_.valid() || ::bind(socket_.get(), addresses->ai_addr, addresses->ai_addrlen) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw_errno(fmt::format("cannot listen on {} port {} (see --bind and -p)", address, port));
  }
}

std::string Server::endpoint() const { return endpoint_of(socket_, ::getsockname); }

host::FileDescriptor Server::accept(const std::function<void(const std::string&)>& tell) const {
  constexpr std::size_t kMostPending = 64;
  std::vector<Handshake> pending;
  for (;;) {
    std::vector<pollfd> sockets{{socket_.get(), POLLIN, 0}};
    for (const Handshake& each : pending) sockets.push_back({each.socket.get(), POLLIN, 0});
    await_sockets(sockets, steady_clock::time_point::max());

    for (Handshake& handshake : pending) {
      handshake.read();
      if (!handshake.finished()) continue;
      const std::string from = endpoint_of(handshake.socket, ::getpeername);
      if (handshake.said.starts_with(kGreetingStem)) handshake.greet();
      if (handshake.said == kGreeting) {
        tell("Accepted connection from " + from);
        return handshake.release();
      }
      tell(fmt::format("Dropped a connection from {}, which {}", from, handshake.complaint()));
    }
    std::erase_if(pending, [](const Handshake& each) { return each.finished(); });

    host::FileDescriptor accepted(::accept4(socket_.get(), nullptr, nullptr, kSocketFlags));
    if (accepted.valid()) pending.push_back({std::move(accepted)});
    if (pending.size() > kMostPending) pending.erase(pending.begin());
  }
}

host::FileDescriptor connect_to_server(const std::string& host, std::uint16_t port, bool only_ipv6,
                                       std::chrono::nanoseconds timeout) {
  Handshake server{connect_with_retries(host, port, only_ipv6, timeout)};
  server.greet();
  const auto deadline = steady_clock::now() + timeout;
  while (!server.finished() && await_socket(server.socket, POLLIN, deadline)) server.read();
  if (server.said != kGreeting) {
    throw std::runtime_error(fmt::format(
        "the server at {} port {} {}", host, port,
        server.finished()
            ? server.complaint()
            : "does not answer as this program would (ucx_perftest's protocol is not spoken)"));
  }
  return server.release();
}

}  // namespace perftest::control
