#include "control/rendezvous.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "core/errors.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;

constexpr int kStreamSocket = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

struct SocketAddress {
  template <class Typed>
  explicit SocketAddress(const Typed& typed) : length(sizeof typed) {
    std::memcpy(&storage, &typed, sizeof typed);
  }

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t length;
};

// In the abstract namespace, so that no file is left behind.
SocketAddress local_address(const std::string& listener_id) {
  sockaddr_un address{AF_UNIX, {}};
  ("perftest-" + listener_id).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return SocketAddress(address);
}

SocketAddress network_address(const std::string& numeric, std::uint16_t port) {
  sockaddr_in6 six{AF_INET6, htons(port), 0, {}, 0};
  if (::inet_pton(AF_INET6, numeric.c_str(), &six.sin6_addr) == 1) return SocketAddress(six);
  sockaddr_in four{AF_INET, htons(port), {}, {}};
  ::inet_pton(AF_INET, numeric.c_str(), &four.sin_addr);
  return SocketAddress(four);
}

// Not valid if that fails.
host::FileDescriptor listen_on(SocketAddress address) {
  host::FileDescriptor socket(::socket(address.storage.ss_family, kStreamSocket, 0));
  const int off = 0;
  ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  const bool listens = ::bind(socket.get(), address.get(), address.length) == 0 &&
                       ::listen(socket.get(), SOMAXCONN) == 0;
  return listens ? std::move(socket) : host::FileDescriptor();
}

// A fresh socket has room for the text. If the other end is gone, the next read says so.
void say(const host::FileDescriptor& socket, const std::string& text) {
  const int on = 1;
  ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

// Calls `on_match` if the connection opens with `expected`, and closes it otherwise.
void expect(EventLoop& loop, std::list<PendingConnection>& list, host::FileDescriptor socket,
            std::string expected, OnConnection on_match) {
  const auto entry = list.emplace(list.end());
  entry->socket = std::move(socket);
  entry->expected = std::move(expected);
  entry->watch.emplace(loop, entry->socket, [&list, entry, on_match = std::move(on_match)] {
    std::string piece(entry->expected.size() - entry->received.size(), '\0');
    const ssize_t bytes = ::recv(entry->socket.get(), piece.data(), piece.size(), 0);
    if (bytes < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (bytes > 0) entry->received.append(piece, 0, static_cast<std::size_t>(bytes));
    // Nothing is compared before all has come, which would give a secret away byte by byte.
    if (bytes > 0 && entry->received.size() < entry->expected.size()) return;
    const bool matches = entry->received == entry->expected;
    entry->watch.reset();
    host::FileDescriptor connection = std::move(entry->socket);
    list.erase(entry);
    if (matches) on_match(std::move(connection));
  });
}

}  // namespace

std::string make_token() {
  std::array<std::uint64_t, 2> words{};
  if (::getentropy(words.data(), sizeof words) != 0) throw_errno("cannot make a secret");
  return fmt::format("{:016x}{:016x}", words[0], words[1]);
}

RankListener::RankListener(EventLoop& loop, bool opens_port) : loop_(loop) {
  sockets_.push_back(listen_on(local_address(id_)));
  if (!sockets_.back().valid()) throw_errno("cannot listen for the other ranks");
  if (!opens_port) return;

  // An IPv6 socket takes both kinds of connection, on a host that has IPv6.
  for (const char* any : {"::", "0.0.0.0"}) {
    host::FileDescriptor socket = listen_on(network_address(any, 0));
    SocketAddress bound(sockaddr_in6{});
    if (!socket.valid() || ::getsockname(socket.get(), bound.get(), &bound.length) != 0) continue;
    // Both kinds of address have the port in the same place.
    port_ = ntohs(reinterpret_cast<const sockaddr_in*>(bound.get())->sin_port);
    sockets_.push_back(std::move(socket));
    return;
  }
}

void RankListener::start_accepting(std::string secret, int ranks, OnConnection on_connection) {
  constexpr std::size_t kMostStrangers = 64;
  secret_ = std::move(secret);
  most_pending_ = 2 * static_cast<std::size_t>(ranks) + kMostStrangers;
  on_connection_ = std::move(on_connection);
  for (const host::FileDescriptor& socket : sockets_) {
    watches_.emplace_back(loop_, socket, [this, &socket] { accept_from(socket); });
  }
}

void RankListener::accept_from(const host::FileDescriptor& listening) {
  host::FileDescriptor socket(
      ::accept4(listening.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket.valid()) {
    if (errno != EMFILE && errno != ENFILE) return;
    error_ = describe_errno("cannot accept its connection");
    return watches_.clear();
  }
  if (pending_.size() == most_pending_) pending_.pop_front();
  say(socket, std::string(kGreeting) + id_);
  expect(loop_, pending_, std::move(socket), secret_, on_connection_);
}

RankConnector::RankConnector(EventLoop& loop, const std::vector<Contact>& contacts,
                             std::string secret, OnConnection on_connection)
    : loop_(loop), secret_(std::move(secret)), on_connection_(std::move(on_connection)) {
  constexpr Duration kBetweenAddresses = 50ms;
  constexpr Duration kBeforeRelays = 1s;
  for (const Contact& contact : contacts) {
    Duration delay = &contact == contacts.data() ? Duration() : kBeforeRelays;
    const auto schedule = [&](const std::optional<std::string>& address) {
      timers_.emplace_back(loop, [this, contact, address] { try_address(contact, address); });
      timers_.back().start(delay);
    };
    schedule(std::nullopt);
    for (const std::string& address : contact.addresses) {
      delay += kBetweenAddresses;
      schedule(address);
    }
  }
}

// With no `address`, tries the contact's Unix socket, which exists only on its own host.
void RankConnector::try_address(const Contact& contact, const std::optional<std::string>& address) {
  SocketAddress target =
      address ? network_address(*address, contact.port) : local_address(contact.listener_id);
  host::FileDescriptor socket(::socket(target.storage.ss_family, kStreamSocket, 0));
  if (::connect(socket.get(), target.get(), target.length) != 0 && errno != EINPROGRESS) return;
  expect(loop_, pending_, std::move(socket), std::string(kGreeting) + contact.listener_id,
         [this](host::FileDescriptor connection) {
           timers_.clear();
           pending_.clear();
           say(connection, secret_);
           on_connection_(std::move(connection));
         });
}

}  // namespace perftest::control
