#include "bootstrap/socket.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

using std::chrono::steady_clock;

constexpr std::size_t kHeaderBytes = sizeof(std::uint32_t);

void throw_unless_transient() {
  if (errno == EPIPE || errno == ECONNRESET) throw PeerLost("it closed the connection");
  if (errno != EAGAIN && errno != EINTR) throw PeerLost(describe_errno("the connection failed"));
}

}  // namespace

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

SocketBootstrap::SocketBootstrap(int rank, host::FileDescriptor socket)
    : rank_(rank), socket_(std::move(socket)) {}

void SocketBootstrap::send(int /*peer*/, std::string_view message,
                           std::chrono::nanoseconds timeout) {
  const std::uint32_t length = htonl(static_cast<std::uint32_t>(message.size()));
  std::string frame(kHeaderBytes, '\0');
  std::memcpy(frame.data(), &length, kHeaderBytes);
  frame += message;

  for (std::string_view left = frame; !left.empty();) {
    const ssize_t sent =
        ::send(socket_.get(), left.data(), left.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      left.remove_prefix(static_cast<std::size_t>(sent));
      continue;
    }
    throw_unless_transient();
    if (!await_socket(socket_, POLLOUT, steady_clock::now() + timeout)) {
      throw PeerLost("it accepts no more data");
    }
  }
}

std::optional<std::string> SocketBootstrap::receive(int /*peer*/,
                                                    std::chrono::nanoseconds patience) {
  const auto deadline = steady_clock::now() + patience;
  for (;;) {
    if (auto message = take_message()) return message;
    if (!await_socket(socket_, POLLIN, deadline)) return std::nullopt;
    std::array<char, 4096> piece{};
    const ssize_t bytes = ::recv(socket_.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (bytes == 0) throw PeerLost("it closed the connection");
    if (bytes < 0) {
      throw_unless_transient();
    } else {
      received_.append(piece.data(), static_cast<std::size_t>(bytes));
    }
  }
}

std::optional<std::string> SocketBootstrap::take_message() {
  if (received_.size() < kHeaderBytes) return std::nullopt;
  std::uint32_t header = 0;
  std::memcpy(&header, received_.data(), kHeaderBytes);
  const std::size_t length = ntohl(header);
  if (length > kMaxMessageBytes) throw PeerLost("it sent an oversized message");
  if (received_.size() < kHeaderBytes + length) return std::nullopt;
  std::string message = received_.substr(kHeaderBytes, length);
  received_.erase(0, kHeaderBytes + length);
  return message;
}

}  // namespace perftest::bootstrap
