#include "control/socket.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "control/tcp.h"
#include "core/errors.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;
using host::FileDescriptor;

class TwoSockets : public testing::Test {
 protected:
  void await_end() {
    loop_.run_until([this] { return end_.has_value(); });
  }

  EventLoop loop_;
  std::array<FileDescriptor, 2> ends_ = make_socket_pair();
  std::vector<Frame> frames_;
  std::optional<std::string> end_;
  FrameSocket receiver_{loop_, std::move(ends_[0]),
                        [this](Frame frame) { frames_.push_back(std::move(frame)); },
                        [this](const std::string& cause) { end_ = cause; }};
};

TEST_F(TwoSockets, FramesArriveWholeAndInOrderBeforeTheEndIsReported) {
  const std::string large(3'000'000, 'x');
  FrameSocket sender(
      loop_, std::move(ends_[1]), [](const Frame&) {}, [](const std::string&) {});
  for (const std::string& payload : {large, std::string(), std::string("end")}) {
    sender.send({7, Frame::kNoRank, payload});
  }
  sender.finish_sending();
  await_end();
  ASSERT_EQ(frames_.size(), 3U);
  EXPECT_TRUE(frames_[0].payload == large);
  EXPECT_EQ(frames_[1].payload, "");
  EXPECT_THAT(frames_[2], testing::FieldsAre(7, Frame::kNoRank, "end"));
  EXPECT_EQ(end_, "it closed the connection");
}

TEST_F(TwoSockets, SendingNeverWaitsForAPeerThatDoesNotRead) {
  receiver_.send({.payload = std::string(kMaxMessageBytes, 'x')});
  EXPECT_TRUE(receiver_.has_unsent_frames());
}

TEST_F(TwoSockets, AnOversizedLengthIsRefusedBeforeItsPayloadHasCome) {
  ends_[1].write(pack({.payload = std::string(kMaxMessageBytes + 1, 'x')}).substr(0, 100),
                 "a header");
  await_end();
  EXPECT_EQ(end_, "it sent an oversized message");
  EXPECT_TRUE(frames_.empty());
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

  Server server_{"127.0.0.1", 0};
  std::uint16_t port_ = static_cast<std::uint16_t>(
      std::stoi(server_.endpoint().substr(server_.endpoint().find(':') + 1)));
};

TEST_F(Tcp, StrayAndSilentConnectionsNeitherEndTheServerNorHoldItUp) {
  const FileDescriptor silent = stranger();
  const FileDescriptor browser = stranger();
  browser.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "a request");
  const FileDescriptor newer = stranger();
  newer.write("perftest wire 9999\n", "a greeting");
  auto client = std::async(std::launch::async, [&] {
    connect_to_server("127.0.0.1", port_, false, 60s).write("hello", "a word");
  });

  std::vector<std::string> news;
  const FileDescriptor accepted =
      server_.accept([&](const std::string& item) { news.push_back(item); });
  client.get();
  pollfd readable{accepted.get(), POLLIN, 0};
  ASSERT_EQ(::poll(&readable, 1, 60'000), 1);
  std::string word(5, ' ');
  EXPECT_EQ(::recv(accepted.get(), word.data(), word.size(), 0), 5);
  EXPECT_EQ(word, "hello");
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
  EXPECT_THAT([&] { Server("127.0.0.1", port_); }, testing::ThrowsMessage<std::runtime_error>(
                                                       testing::HasSubstr(std::to_string(port_))));
}

}  // namespace
}  // namespace perftest::control
