// Batches, doorbells and channels, in the proxy's port and in the port over UCX's device API.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "device/cpu/group.h"
#include "support/simulation.h"
#include "transport/proxy/port.h"
#include "transport/proxy/queue_memory.h"

#if __has_include(<ucs/type/status.h>)
#include "transport/ucp/wire_up.h"
#endif

namespace perftest::test {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;

// How often each channel's doorbell rings when 32 senders post 10 batches of 4.
std::vector<std::uint64_t> doorbells(kernel::Channels channels) {
  device::ConnectionConfig config;
  config.senders = 32;
  config.sender_requests = 10;
  config.batch_operations = 4;
  config.channels = channels;
  const proxy::QueueMemory memory(config);
  const cpu::Group group;
  for (std::uint32_t sender = 0; sender < config.senders; ++sender) {
    std::vector<proxy::Port::Request> requests(config.sender_requests);
    proxy::Port port(memory.queues());
    port.attach(group, sender, requests.data(), false);
    for (proxy::Port::Request& request : requests) {
      for (int put = 1; put <= 4; ++put) port.put(group, {}, request, put == 4);
    }
  }
  std::vector<std::uint64_t> rung;
  for (std::uint32_t channel = 0; channel < channels.count; ++channel) {
    rung.push_back(memory.queues().tickets[channel * proxy::kTicketStride]);
    EXPECT_LE(rung.back(), memory.queues().ring_size);
  }
  return rung;
}

TEST(Proxy, ABatchRingsOnceAndSendersWithTheirOwnChannelsShareNoDoorbell) {
  EXPECT_THAT(doorbells({32, ChannelPolicy::per_thread}), Each(10));
  EXPECT_THAT(doorbells({2, ChannelPolicy::single}), ElementsAre(320, 0));
}

TEST(Proxy, RandomChannelsAreSpreadAndFollowTheSeed) {
  const auto pairing = doorbells({4, ChannelPolicy::random, 1});
  EXPECT_THAT(pairing, Each(testing::AllOf(testing::Gt(50), testing::Lt(110))));
  EXPECT_EQ(pairing, doorbells({4, ChannelPolicy::random, 1}));
  EXPECT_NE(pairing, doorbells({4, ChannelPolicy::random, 2}));
}

TEST(Proxy, ScatteredBatchesStillEndInTheRightData) {
  const Simulation simulation;
  for (const char* options :
       {"-t put_bw", "-t get_bw", "-t put_multi_bw -s 5,9", "-t put_bw --verify all"}) {
    for (int seed = 0; seed < 5; ++seed) {
      const Record result = simulation.run(
          fmt::format("{} --transport model_proxy -T 2 -n 301 -w 2 -O 64 --channels 5 -Y random:{}",
                      options, seed));
      EXPECT_EQ(result.status, RowStatus::ok) << options << result.reason;
    }
  }
}

class DeviceApi : public testing::Test {
 protected:
  Record run(const std::string& options) const {
    return simulation_.run("-a cuda -w 0 " + options);
  }

  Simulation simulation_;
  UcxModel& ucx_ = simulation_.ucx;
};

TEST_F(DeviceApi, OnlyThePutThatClosesABatchHasARequestAndAllAreDrained) {
  const Figures figures = figures_of(run("-t ucp_put_bw -s 100 -n 14 -O 8"));
  EXPECT_EQ(ucx_.puts, 14U);
  EXPECT_EQ(ucx_.puts_with_request, 4U);  // the default -F is 4, and the last put closes its batch
  EXPECT_EQ(ucx_.delivered_bytes, figures.bytes);
}

TEST_F(DeviceApi, EachPolicyUsesItsChannels) {
  figures_of(run("-t ucp_put_bw -n 4 -T 3 --channels 8 -Y single"));
  EXPECT_THAT(ucx_.channels_used, ElementsAre(0));
  figures_of(run("-t ucp_put_bw -n 4 -T 3 --channels 8 -Y per-thread"));
  EXPECT_THAT(ucx_.channels_used, ElementsAre(0, 1, 2));
  const Figures figures = figures_of(run("-t ucp_put_bw -n 999 --channels 8 -Y random"));
  EXPECT_EQ(ucx_.channels_used.size(), 8U);
  EXPECT_EQ(ucx_.undelivered, 0U);
  EXPECT_EQ(figures.messages, 999U);
}

TEST_F(DeviceApi, AFailedCompletionFailsTheRow) {
  ucx_.fails = true;
  EXPECT_EQ(run("-t ucp_put_bw -n 100 -L warp").status, RowStatus::failed);
}

TEST_F(DeviceApi, IbgdaNeverFallsBackToACopy) {
  ucx_.mapped = true;
  EXPECT_EQ(run("-t put_bw -n 5 --transport ucp").status, RowStatus::ok);
  EXPECT_EQ(run("-t put_bw -n 5 --transport ibgda").status, RowStatus::skipped);
}

#if __has_include(<ucs/type/status.h>)
TEST(WireUp, RetriesWithProgressUntilConnectedAnErrorOrTheDeadline) {
  int progressed = 0;
  const auto progress = [&] { ++progressed; };
  const auto third_time = [&] { return progressed < 2 ? UCS_ERR_NOT_CONNECTED : UCS_OK; };
  EXPECT_EQ(ucp::retry_until_connected(third_time, progress, 1h), UCS_OK);
  EXPECT_EQ(ucp::retry_until_connected([] { return UCS_ERR_INVALID_PARAM; }, progress, 1h),
            UCS_ERR_INVALID_PARAM);
  EXPECT_EQ(progressed, 2);
  EXPECT_EQ(ucp::retry_until_connected([] { return UCS_ERR_NOT_CONNECTED; }, progress, 5ms),
            UCS_ERR_NOT_CONNECTED);
}
#endif

}  // namespace
}  // namespace perftest::test
