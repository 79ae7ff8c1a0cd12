#include "kernel/dispatch.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace perftest {
namespace {

template <Level kLevel, Command kCommand>
std::pair<Level, Command> instance() {
  return {kLevel, kCommand};
}

TEST(Dispatch, EachLevelAndCommandReachesItsOwnInstantiationOnce) {
  for (const Level level : {Level::thread, Level::warp, Level::block}) {
    for (const Command command :
         {Command::put, Command::put_multi, Command::put_partial, Command::get}) {
      std::vector<std::pair<Level, Command>> reached;
      PERF_SWITCH_LEVEL(
          level, kLevel,
          PERF_SWITCH_CMD(command, kCommand, reached.push_back(instance<kLevel, kCommand>())));
      EXPECT_EQ(reached, std::vector({std::pair(level, command)}));
    }
  }
}

}  // namespace
}  // namespace perftest
