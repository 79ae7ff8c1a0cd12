#include "control/rendezvous.h"

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/scripted_job.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;

class Rendezvous : public testing::Test {
 protected:
  void SetUp() override { listener_.start_accepting(secret_, 2, keep_in(accepted_)); }

  static OnConnection keep_in(std::vector<host::FileDescriptor>& sockets) {
    return [&sockets](host::FileDescriptor socket) { sockets.push_back(std::move(socket)); };
  }

  static sockaddr_un address_of(const std::string& listener_id) {
    sockaddr_un address{AF_UNIX, {}};
    ("perftest-" + listener_id).copy(&address.sun_path[1], sizeof address.sun_path - 1);
    return address;
  }

  // Nothing if the connection is still open and has nothing to read.
  static std::optional<std::string> read_from(const host::FileDescriptor& socket) {
    std::array<char, 256> piece{};
    const ssize_t bytes = ::recv(socket.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (bytes < 0) return std::nullopt;
    return std::string(piece.data(), static_cast<std::size_t>(bytes));
  }

  // What a connector sends to a listener that it takes for `id`, and that opens with `greeting`.
  std::optional<std::string> answer_to(const std::string& id, const std::string& greeting) {
    const host::FileDescriptor listening(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
    const sockaddr_un address = address_of(id);
    EXPECT_EQ(::bind(listening.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
    EXPECT_EQ(::listen(listening.get(), 1), 0);
    const RankConnector connector(loop_, {{"host", id}}, secret_, keep_in(connected_));
    loop_.run_for(1s);
    const host::FileDescriptor socket(::accept(listening.get(), nullptr, nullptr));
    socket.write(greeting, "a greeting");
    loop_.run_for(1s);
    return read_from(socket);
  }

  test::FakeClockLoop loop_;
  std::string secret_ = make_token();
  RankListener listener_{loop_, /*opens_port=*/false};
  Contact contact_{"host", listener_.id()};
  std::vector<host::FileDescriptor> accepted_;
  std::vector<host::FileDescriptor> connected_;
};

TEST_F(Rendezvous, RanksOnOneHostConnectWithoutAPort) {
  const RankConnector connector(loop_, {contact_}, secret_, keep_in(connected_));
  loop_.run_for(1s);
  EXPECT_EQ(listener_.port(), 0);
  ASSERT_EQ(accepted_.size(), 1U);
  connected_.at(0).write("first frame", "a frame");
  EXPECT_EQ(read_from(accepted_[0]), "first frame");
}

TEST_F(Rendezvous, AConnectionWithAnotherSecretIsDropped) {
  const RankConnector connector(loop_, {contact_}, make_token(), keep_in(connected_));
  loop_.run_for(1s);
  EXPECT_TRUE(accepted_.empty());
  EXPECT_EQ(read_from(connected_.at(0)), "");
}

TEST_F(Rendezvous, ASilentConnectionGetsNoSecretAndHoldsNoRankUp) {
  const host::FileDescriptor silent(::socket(AF_UNIX, SOCK_STREAM, 0));
  const sockaddr_un address = address_of(listener_.id());
  ASSERT_EQ(::connect(silent.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  const RankConnector connector(loop_, {contact_}, secret_, keep_in(connected_));
  loop_.run_for(1s);
  EXPECT_EQ(accepted_.size(), 1U);
  EXPECT_EQ(read_from(silent), std::string(kGreeting) + listener_.id());
}

TEST_F(Rendezvous, OnlyTheListenerWithTheExpectedIdIsGivenTheSecret) {
  const std::string id = make_token();
  EXPECT_EQ(answer_to(id, std::string(kGreeting) + make_token()), "");
  EXPECT_TRUE(connected_.empty());
  EXPECT_EQ(answer_to(id, std::string(kGreeting) + id), secret_);
}

TEST_F(Rendezvous, ARelayIsTriedOnlyOnceRank0HasHadASecond) {
  const RankConnector connector(loop_, {{"gone", make_token()}, contact_}, secret_,
                                keep_in(connected_));
  loop_.run_for(1s - test::kMoment);
  EXPECT_TRUE(connected_.empty());
  loop_.run_for(2 * test::kMoment);
  EXPECT_EQ(connected_.size(), 1U);
}

TEST_F(Rendezvous, ARankThatHasReachedRank0TriesNoRelay) {
  const RankConnector connector(loop_, {contact_, contact_}, secret_, keep_in(connected_));
  loop_.run_for(1min);
  EXPECT_EQ(accepted_.size(), 1U);
}

}  // namespace
}  // namespace perftest::control
