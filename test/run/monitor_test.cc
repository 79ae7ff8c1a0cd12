#include "workload/monitor.h"

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <exception>
#include <stdexcept>

namespace perftest::workload {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::steady_clock::time_point kRowStart{1h};

TEST(Monitor, EachSignOfMovementCountsOnce) {
  Monitor monitor;
  std::array<kernel::Report, 2> reports{};
  monitor.watch_senders(reports, nullptr);
  EXPECT_TRUE(monitor.has_moved(kRowStart));
  EXPECT_FALSE(monitor.has_moved(kRowStart + 1s));
  monitor.note_progress();
  EXPECT_TRUE(monitor.has_moved(kRowStart + 2s));
  ++reports[1].progress;
  EXPECT_TRUE(monitor.has_moved(kRowStart + 3s));
  ++reports[0].activity;
  EXPECT_TRUE(monitor.has_moved(kRowStart + 4s));
  EXPECT_FALSE(monitor.has_moved(kRowStart + 5s));
}

TEST(Monitor, TheAllowedSilenceRunsFromTheLastMovement) {
  Monitor monitor;
  monitor.allow_silence(3s);
  EXPECT_TRUE(monitor.has_moved(kRowStart));
  EXPECT_TRUE(monitor.has_moved(kRowStart + 3s - 1ms));
  EXPECT_FALSE(monitor.has_moved(kRowStart + 3s + 1ms));
  monitor.count_activity();
  EXPECT_TRUE(monitor.has_moved(kRowStart + 10s));
  EXPECT_TRUE(monitor.has_moved(kRowStart + 12s));
  monitor.allow_silence({});
  EXPECT_FALSE(monitor.has_moved(kRowStart + 12s));
}

TEST(Monitor, AStopReachesTheKernelsAndTheFirstErrorIsTheOneThrown) {
  Monitor monitor;
  std::uint64_t stop_word = 0;
  monitor.watch_senders({}, &stop_word);
  monitor.stop(std::make_exception_ptr(std::runtime_error("the cause")));
  monitor.stop(std::make_exception_ptr(Cancelled()));
  EXPECT_EQ(stop_word, 1U);
  EXPECT_FALSE(monitor.go_on());
  EXPECT_THROW(monitor.note_progress(), std::runtime_error);
}

}  // namespace
}  // namespace perftest::workload
