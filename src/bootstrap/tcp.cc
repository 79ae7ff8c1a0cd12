#include "bootstrap/tcp.h"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "bootstrap/socket.h"
#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

using std::chrono::steady_clock;

// Each side opens with this. The version goes up with any change to the messages, the layout of
// the buffers or the kernels' signalling.
constexpr std::string_view kGreeting = "perftest wire 0004\n";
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
struct Stranger {
  host::FileDescriptor socket;
  std::string said{};
  bool hung_up = false;

  void listen() {
    std::array<char, kGreeting.size()> piece{};
    const ssize_t bytes = ::recv(socket.get(), piece.data(), piece.size() - said.size(), 0);
    if (bytes > 0) said.append(piece.data(), static_cast<std::size_t>(bytes));
    hung_up = bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR);
  }

  bool finished() const { return hung_up || said.size() == kGreeting.size(); }

  // A fresh socket has room for it. If the other end is gone, the next read says so.
  void greet() const { ::send(socket.get(), kGreeting.data(), kGreeting.size(), MSG_NOSIGNAL); }

  std::string_view complaint() const {
    return said.starts_with(kGreetingStem)
               ? "is a perftest of another protocol version; use the same release on both sides"
               : "is not this program (ucx_perftest's protocol is not spoken)";
  }

  std::unique_ptr<Bootstrap> become(int rank) {
    switch_on(socket, IPPROTO_TCP, TCP_NODELAY);
    return std::make_unique<SocketBootstrap>(rank, std::move(socket));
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

host::FileDescriptor connect_patiently(const std::string& host, std::uint16_t port, bool only_ipv6,
                                       std::chrono::nanoseconds timeout) {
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

Listener::Listener(const std::string& address, std::uint16_t port) {
  const Addresses addresses = resolve(address, port);
  socket_ = host::FileDescriptor(::socket(addresses->ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (socket_.valid()) switch_on(socket_, SOL_SOCKET, SO_REUSEADDR);
  if (!socket_.valid() || ::bind(socket_.get(), addresses->ai_addr, addresses->ai_addrlen) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw_errno(fmt::format("cannot listen on {} port {} (see --bind and -p)", address, port));
  }
}

std::string Listener::endpoint() const { return endpoint_of(socket_, ::getsockname); }

std::unique_ptr<Bootstrap> Listener::accept(
    const std::function<void(const std::string&)>& tell) const {
  constexpr std::size_t kMostStrangers = 64;
  std::vector<Stranger> strangers;
  for (;;) {
    std::vector<pollfd> sockets{{socket_.get(), POLLIN, 0}};
    for (const Stranger& each : strangers) sockets.push_back({each.socket.get(), POLLIN, 0});
    await_sockets(sockets, steady_clock::time_point::max());

    for (Stranger& stranger : strangers) {
      stranger.listen();
      if (!stranger.finished()) continue;
      const std::string from = endpoint_of(stranger.socket, ::getpeername);
      if (stranger.said.starts_with(kGreetingStem)) stranger.greet();
      if (stranger.said == kGreeting) {
        tell("Accepted connection from " + from);
        return stranger.become(1);
      }
      tell(fmt::format("Dropped a connection from {}, which {}", from, stranger.complaint()));
    }
    std::erase_if(strangers, [](const Stranger& each) { return each.finished(); });

    host::FileDescriptor accepted(::accept4(socket_.get(), nullptr, nullptr, kSocketFlags));
    if (accepted.valid()) strangers.push_back({std::move(accepted)});
    if (strangers.size() > kMostStrangers) strangers.erase(strangers.begin());
  }
}

std::unique_ptr<Bootstrap> connect_to_server(const std::string& host, std::uint16_t port,
                                             bool only_ipv6, std::chrono::nanoseconds timeout) {
  Stranger server{connect_patiently(host, port, only_ipv6, timeout)};
  server.greet();
  const auto deadline = steady_clock::now() + timeout;
  while (!server.finished() && await_socket(server.socket, POLLIN, deadline)) server.listen();
  if (server.said != kGreeting) {
    throw std::runtime_error(fmt::format(
        "the server at {} port {} {}", host, port,
        server.finished()
            ? server.complaint()
            : "does not answer as this program would (ucx_perftest's protocol is not spoken)"));
  }
  return server.become(0);
}

}  // namespace perftest::bootstrap
