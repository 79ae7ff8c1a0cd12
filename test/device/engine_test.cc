// What the engine does about a transport that stops cooperating.
#include <gmock/gmock.h>

#include <thread>

#include "support/rows.h"
#include "workload/transfer/engine.h"

namespace perftest::device {

using namespace workload;
namespace {

using namespace std::chrono_literals;

struct Idle : device::Connection {
  std::byte* memory() const override { return nullptr; }
  device::Address address() const override { return {}; }
  void connect(const device::Address& /*peer*/) override {}
  device::Path path() const override { return {}; }
};

// One sender whose kernel is `call`.
struct Scripted : Senders {
  explicit Scripted(std::function<void()> its_call) : call(std::move(its_call)) {}

  device::Connection& connection() override { return idle; }
  Clocks clocks() const override { return {1ns, 1ns}; }
  std::span<kernel::Report> reports() override { return {&report, 1}; }
  std::uint64_t* stop_word() override { return &stop; }
  kernel::TimeMarks* marks() override { return &its_marks; }
  void reset() override {}
  std::vector<kernel::Histogram> histograms() override { return {}; }
  void run(std::uint32_t /*thread*/, kernel::Job /*job*/) override { call(); }

  kernel::Report report;
  std::function<void()> call;
  Idle idle;
  std::uint64_t stop = 0;
  kernel::TimeMarks its_marks{};
};

TEST(Engine, ACallThatNeverReturnsDoesNotHoldUpTheEndOfTheRow) {
  Spec spec = test::spec_of("-t put_bw -F 1");
  const Layout layout(spec);
  const host::Topology topology;
  // The thread sleeps on until the program ends, and its stack keeps the engine reachable.
  const auto for_ever = [] { std::this_thread::sleep_for(24h); };
  const OwnedEngine engine(new Engine({spec, layout, Role::initiator, nullptr, {}, false},
                                      std::make_unique<Scripted>(for_ever), topology, {{0}}));
  engine->start_stretch({1, 0, 1, false});
  EXPECT_FALSE(engine->wait(10ms));
  engine->hurry();
  engine->rest();
  EXPECT_TRUE(engine->stuck());
  EXPECT_THROW(engine->start_reset(), std::runtime_error);
}

}  // namespace
}  // namespace perftest::device
