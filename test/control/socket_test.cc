#include "control/socket.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "config.h"
#include "control/tcp.h"
#include "core/errors.h"
#include "support/scratch.h"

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

using std::chrono::steady_clock;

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
  Handshake proved = server_
                         .await_client([&](const std::string& item) { news.push_back(item); },
                                       steady_clock::now() + 60s)
                         .value();
  EXPECT_THAT(proved.peer, testing::StartsWith("127.0.0.1:"));
  const FileDescriptor accepted = server_.admit(std::move(proved));
  client.get();
  pollfd readable{accepted.get(), POLLIN, 0};
  ASSERT_EQ(::poll(&readable, 1, 60'000), 1);
  std::string word(5, ' ');
  EXPECT_EQ(::recv(accepted.get(), word.data(), word.size(), 0), 5);
  EXPECT_EQ(word, "hello");
  EXPECT_THAT(news, testing::ElementsAre(testing::HasSubstr("not this program"),
                                         testing::HasSubstr("another protocol version")));
}

TEST_F(Tcp, AClientGivesUpOnAServerThatDoesNotAnswer) {
  EXPECT_THAT([&] { connect_to_server("127.0.0.1", port_, false, 500ms); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("does not answer")));
}

class Tokens : public testing::Test {
 protected:
  void SetUp() override {
#if !HAVE_OPENSSL
    GTEST_SKIP() << "built without OpenSSL";
#endif
  }

  Token token_of(std::string_view bytes) const {
    return Token::read(scratch_.write("token", bytes));
  }

  test::Scratch scratch_;
};

// The digest is from `printf 'perftest client a b' | openssl dgst -sha256 -hmac secret`.
TEST_F(Tokens, AProofIsAnHmacOfTheProverAndTheChallenges) {
  const Token token = token_of("secret");
  const std::string proof = token.proof(Token::Prover::client, "a b");
  EXPECT_EQ(proof, "f92c42b10191ab2a3dd78e3bf5e01a81b912bbb8c00062e5c268625223adba87");
  EXPECT_TRUE(token.accepts(proof, Token::Prover::client, "a b"));
  EXPECT_FALSE(token.accepts(proof, Token::Prover::client, "a c"));
  EXPECT_FALSE(token.accepts(proof, Token::Prover::server, "a b"));
  EXPECT_FALSE(token.accepts(Token::kNoProof, Token::Prover::client, "a b"));
  EXPECT_FALSE(token.accepts("", Token::Prover::client, "a b"));
}

TEST_F(Tokens, AFileAsAnEditorSavesItHoldsTheSameSecret) {
  const std::string proof = token_of("secret").proof(Token::Prover::client, "a b");
  for (const char* bytes : {"secret\n", "secret\r\n", "\xef\xbb\xbfsecret\n\n", " secret \n"}) {
    EXPECT_TRUE(token_of(bytes).accepts(proof, Token::Prover::client, "a b")) << bytes;
  }
  EXPECT_THROW(token_of(" \n"), UsageError);
  EXPECT_THROW(token_of(std::string(5000, 'x')), UsageError);
}

TEST_F(Tokens, AClientRefusesAServerThatSaysReadyWithoutTheSecret) {
  const Token token = token_of("secret");
  Server server("127.0.0.1", 0, token);
  const auto port =
      static_cast<std::uint16_t>(std::stoi(server.endpoint().substr(sizeof "127.0.0.1")));
  auto client = std::async(std::launch::async,
                           [&] { connect_to_server("127.0.0.1", port, false, 60s, token); });
  const Handshake proved =
      server.await_client([](const std::string&) {}, steady_clock::now() + 60s).value();
  // The client's own proof, sent back.
  proved.socket.write("ready " + token.proof(Token::Prover::client, proved.challenges) + "\n",
                      "an answer");
  EXPECT_THAT([&] { client.get(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("has not proved")));
}

TEST_F(Tcp, APortInUseIsAnErrorThatNamesIt) {
  EXPECT_THAT([&] { Server("127.0.0.1", port_); }, testing::ThrowsMessage<std::runtime_error>(
                                                       testing::HasSubstr(std::to_string(port_))));
}

}  // namespace
}  // namespace perftest::control
