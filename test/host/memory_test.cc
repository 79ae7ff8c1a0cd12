#include <gtest/gtest.h>

#include "host/memory.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

class AvailableMemory : public testing::Test {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }

  void write(const std::filesystem::path& name, std::string_view text) {
    std::filesystem::create_directories(root_.path(name.parent_path().string()));
    root_.write(name.string(), text);
  }

  std::uint64_t available() const { return host::available_memory_bytes(root_.path()).value(); }

  Scratch root_;
};

TEST_F(AvailableMemory, IsTheLeastThatTheHostOrAnyEnclosingCgroupHasLeft) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  EXPECT_EQ(available(), 8000U * 1024);
  write("sys/fs/cgroup/job/memory.max", "5000\n");
  write("sys/fs/cgroup/job/memory.current", "3000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 2500\nactive_file 200\ninactive_file 300\n");
  EXPECT_EQ(available(), 2500U);
}

TEST_F(AvailableMemory, KnowsTheOlderCgroupsToo) {
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "6000\n");
  EXPECT_EQ(available(), 0U);
}

}  // namespace
}  // namespace perftest::test
