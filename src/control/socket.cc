#include "control/socket.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/errors.h"

namespace perftest::control {
namespace {

using Header = std::array<std::uint32_t, 3>;

}  // namespace

std::array<host::FileDescriptor, 2> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot connect to a child process");
  }
  return {host::FileDescriptor(ends[0]), host::FileDescriptor(ends[1])};
}

std::string pack(const Frame& frame) {
  const Header header{htonl(static_cast<std::uint32_t>(frame.payload.size())),
                      htonl(static_cast<std::uint32_t>(frame.from)),
                      htonl(static_cast<std::uint32_t>(frame.to))};
  std::string bytes(sizeof header, '\0');
  std::memcpy(bytes.data(), header.data(), sizeof header);
  return bytes + frame.payload;
}

void FrameReader::read_from(const host::FileDescriptor& socket) {
  received_.erase(0, std::exchange(taken_, 0));
  std::array<char, 16 * kKiB> piece;
  const ssize_t bytes = ::recv(socket.get(), piece.data(), piece.size(), MSG_DONTWAIT);
  if (bytes > 0) {
    received_.append(piece.data(), static_cast<std::size_t>(bytes));
  } else if (bytes == 0 || errno == ECONNRESET) {
    throw PeerLost("it closed the connection");
  } else if (errno != EAGAIN && errno != EINTR) {
    throw PeerLost(describe_errno("the connection failed"));
  }
}

std::optional<Frame> FrameReader::take() {
  Header header{};
  if (received_.size() - taken_ < sizeof header) return std::nullopt;
  std::memcpy(header.data(), &received_[taken_], sizeof header);
  const std::size_t length = ntohl(header[0]);
  if (length > kMaxMessageBytes) throw PeerLost("it sent an oversized message");
  if (received_.size() - taken_ < sizeof header + length) return std::nullopt;
  Frame frame{static_cast<int>(ntohl(header[1])), static_cast<int>(ntohl(header[2])),
              received_.substr(taken_ + sizeof header, length)};
  taken_ += sizeof header + length;
  return frame;
}

FrameSocket::FrameSocket(EventLoop& loop, host::FileDescriptor socket,
                         std::function<void(Frame)> on_frame,
                         std::function<void(const std::string&)> on_end)
    : socket_(std::move(socket)), on_frame_(std::move(on_frame)), on_end_(std::move(on_end)) {
  watch_.emplace(loop, socket_, [this] { on_ready(); });
}

void FrameSocket::send(const Frame& frame) {
  if (!watch_ || finishes_) return;
  const bool is_waiting_for_room = has_unsent_frames();
  unsent_ += pack(frame);
  if (!is_waiting_for_room) flush();
}

void FrameSocket::finish_sending() {
  finishes_ = true;
  flush();
}

void FrameSocket::flush() {
  if (!watch_) return;
  const ssize_t sent =
      ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) {
    unsent_.erase(0, static_cast<std::size_t>(sent));
  } else if (errno != EAGAIN && errno != EINTR) {
    unsent_.clear();  // reading finds out why, after what the other end has sent
  }
  watch_->include_writing(has_unsent_frames());
  if (finishes_ && !has_unsent_frames()) ::shutdown(socket_.get(), SHUT_WR);
}

void FrameSocket::on_ready() {
  if (has_unsent_frames()) flush();
  // The callbacks are copied, since they may destroy this socket.
  const std::weak_ptr<bool> exists = exists_;
  try {
    reader_.read_from(socket_);
    for (const auto on_frame = on_frame_; !exists.expired();) {
      std::optional<Frame> frame = reader_.take();
      if (!frame) return;
      on_frame(std::move(*frame));
    }
  } catch (const PeerLost& lost) {
    if (exists.expired()) return;
    watch_.reset();
    unsent_.clear();
    const auto on_end = on_end_;
    on_end(lost.what());
  }
}

bool FrameSocket::is_unacknowledged_for(Duration time) const {
  tcp_info info{};
  socklen_t length = sizeof info;
  return ::getsockopt(socket_.get(), IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
         std::chrono::milliseconds(info.tcpi_last_ack_recv) >= time;
}

}  // namespace perftest::control
