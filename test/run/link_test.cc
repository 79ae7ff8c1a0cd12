#include "run/link.h"

#include <gmock/gmock.h>

#include <future>

#include "bootstrap/loopback.h"
#include "core/errors.h"
#include "run/messages.h"

namespace perftest::run {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

class TwoEnds : public testing::Test {
 protected:
  std::array<std::unique_ptr<bootstrap::Bootstrap>, 2> ends_ = bootstrap::make_loopback();
};

TEST_F(TwoEnds, ASilentPeerIsLostAfterTheTimeoutEvenIfOwnWorkMoves) {
  Link link(*ends_[0], 1, 50ms);
  EXPECT_THAT([&] { link.receive("news", [] { return true; }); },
              ThrowsMessage<PeerLost>(HasSubstr("no word from it")));
}

TEST_F(TwoEnds, AClosedPeerIsLostWithoutWaitingForTheTimeout) {
  ends_[1].reset();
  EXPECT_THROW(Link(*ends_[0], 1, 24h).receive("news"), PeerLost);
}

TEST_F(TwoEnds, MalformedMessagesEndTheSession) {
  for (const std::string& text :
       {std::string("nonsense"), std::string("[1,2]"), std::string(R"(["other",0])"),
        std::string(R"(["ending",7])"), std::string(100'000, '[')}) {
    ends_[1]->send(0, text, 1s);
    EXPECT_THROW(Link(*ends_[0], 1, 24h).receive("news"), PeerLost) << text.substr(0, 20);
  }
}

TEST_F(TwoEnds, AFailureOnOneSideReachesTheOtherAndBothGoOnInStep) {
  auto failing = std::async(std::launch::async, [&] {
    Link link(*ends_[1], 0, 60s);
    EXPECT_EQ(link.end_row({RowStatus::failed, "broken"}).status, RowStatus::ok);
    return link.exchange("next", 2);
  });
  Link link(*ends_[0], 1, 60s);
  EXPECT_THROW(link.exchange("address"), PeerEndedRow);
  EXPECT_EQ(link.end_row({}).reason, "broken");
  EXPECT_EQ(link.exchange("next", 1), 2);
  EXPECT_EQ(failing.get(), 1);
}

TEST(Messages, AnAddressKeepsEveryByte) {
  const device::Address address{std::string("\0\xff\x80z", 4), ""};
  EXPECT_EQ(decode_address(json::parse(encode(address).dump())), address);
}

TEST(Messages, BodiesOfTheWrongShapeAreRefused) {
  EXPECT_THROW(decode_plan(json::parse("[0, false]")), PeerLost);
  EXPECT_THROW(decode_plan(json::parse("[-1, false]")), PeerLost);
  EXPECT_THROW(decode_plan(json::parse("[1]")), PeerLost);
  EXPECT_THROW(decode_host(encode(HostInfo{})), PeerLost);
  EXPECT_THROW(decode_order(json::parse(R"({"name": 1})")), PeerLost);
  EXPECT_THROW(decode_address(json::parse(R"(["text"])")), PeerLost);
}

}  // namespace
}  // namespace perftest::run
