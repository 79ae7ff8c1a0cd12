#include "bootstrap/socket.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <future>

#include "bootstrap/tcp.h"
#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

using namespace std::chrono_literals;
using host::FileDescriptor;

std::array<FileDescriptor, 2> socket_pair() {
  std::array<int, 2> ends{};
  EXPECT_EQ(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

TEST(SocketBootstrap, MessagesArriveWholeAndInOrderBeforeTheLossIsReported) {
  auto [near, far] = socket_pair();
  const std::string large(3'000'000, 'x');
  auto sending = std::async(std::launch::async, [&, socket = std::move(far)]() mutable {
    SocketBootstrap sender(1, std::move(socket));
    for (const std::string& message : {large, std::string(), std::string("end")}) {
      sender.send(0, message, 60s);
    }
  });
  SocketBootstrap receiver(0, std::move(near));
  EXPECT_EQ(receiver.receive(1, 60s), large);
  sending.get();
  EXPECT_EQ(receiver.receive(1, 60s), "");
  EXPECT_EQ(receiver.receive(1, 60s), "end");
  EXPECT_THROW(receiver.receive(1, 60s), PeerLost);
}

TEST(SocketBootstrap, NeitherDirectionWaitsForEverOnAPeerThatDoesNothing) {
  auto [near, far] = socket_pair();
  SocketBootstrap bootstrap(0, std::move(near));
  EXPECT_EQ(bootstrap.receive(1, 1ms), std::nullopt);
  EXPECT_THROW(bootstrap.send(1, std::string(kMaxMessageBytes, 'x'), 10ms), PeerLost);
}

TEST(SocketBootstrap, AnOversizedLengthIsRefused) {
  auto [near, far] = socket_pair();
  far.write("\xff\xff\xff\xff", "a header");
  EXPECT_THROW(SocketBootstrap(0, std::move(near)).receive(1, 60s), PeerLost);
}

class Tcp : public testing::Test {
 protected:
  FileDescriptor stranger() const {
    FileDescriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    return socket;
  }

  Listener listener_{"127.0.0.1", 0};
  std::uint16_t port_ = static_cast<std::uint16_t>(
      std::stoi(listener_.endpoint().substr(listener_.endpoint().find(':') + 1)));
};

TEST_F(Tcp, StrayAndSilentConnectionsNeitherEndTheServerNorHoldItUp) {
  const FileDescriptor silent = stranger();
  const FileDescriptor browser = stranger();
  browser.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "a request");
  const FileDescriptor newer = stranger();
  newer.write("perftest wire 9999\n", "a greeting");
  auto client = std::async(std::launch::async, [&] {
    connect_to_server("127.0.0.1", port_, false, 60s)->send(1, "hello", 60s);
  });

  std::vector<std::string> news;
  const auto server = listener_.accept([&](const std::string& item) { news.push_back(item); });
  EXPECT_EQ(server->receive(0, 60s), "hello");
  EXPECT_THAT(news,
              testing::ElementsAre(testing::HasSubstr("not this program"),
                                   testing::HasSubstr("another protocol version"),
                                   testing::StartsWith("Accepted connection from 127.0.0.1:")));
}

TEST_F(Tcp, AClientGivesUpOnAServerThatDoesNotAnswer) {
  EXPECT_THAT([&] { connect_to_server("127.0.0.1", port_, false, 500ms); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("does not answer")));
}

TEST_F(Tcp, APortInUseIsAnErrorThatNamesIt) {
  EXPECT_THAT(
      [&] { Listener("127.0.0.1", port_); },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(std::to_string(port_))));
}

}  // namespace
}  // namespace perftest::bootstrap
