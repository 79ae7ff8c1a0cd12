#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <algorithm>
#include <vector>

#include "core/units.h"
#include "host/shared_memory.h"
#include "support/scratch.h"
#include "transport/lsa/copy.h"
#include "workload/payload.h"

namespace perftest::lsa {
namespace {

void expect_exact_copies(CopyMethod method) {
  const CopyFunction copy = copy_function(method);
  std::vector<std::byte> source(2048);
  workload::Payload(Role::initiator, 0).write(source, 0);
  for (std::size_t bytes = 0; bytes < 1200; bytes += bytes < 140 ? 1 : 37) {
    for (std::size_t offset = 0; offset < 70; offset += 3) {
      std::vector<std::byte> expected(source.size(), std::byte{0xee});
      std::vector<std::byte> actual = expected;
      std::copy_n(&source[offset % 5], bytes, &expected[offset]);
      copy(&actual[offset], &source[offset % 5], bytes);
      ASSERT_EQ(actual, expected) << describe(method) << ": " << bytes << " at " << offset;
    }
  }
}

TEST(LsaCopy, MovesExactlyItsBytesAtAnySizeAndAlignmentOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const CopyMethod method :
         {CopyMethod::vector, CopyMethod::library, CopyMethod::non_temporal}) {
      expect_exact_copies(method);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(LsaCopy, EveryMethodIsTriedOnMessagesLongEnoughForIt) {
  for (const std::uint64_t bytes : {kKiB, 64 * kKiB, 256 * kMiB}) {
    EXPECT_THAT(candidates_for(bytes),
                testing::UnorderedElementsAre(CopyMethod::vector, CopyMethod::library,
                                              CopyMethod::non_temporal));
  }
  EXPECT_THAT(candidates_for(64), testing::Not(testing::Contains(CopyMethod::non_temporal)));
  EXPECT_EQ(candidates_for(8).size(), 1U);
}

TEST(SharedMemory, AHandleMapsTheSameBytes) {
  const host::SharedMemory owner(8192);
  const host::SharedMemory peer(owner.handle(), 8192);
  peer.bytes()[8191] = std::byte{42};
  EXPECT_EQ(owner.bytes()[8191], std::byte{42});
  EXPECT_THROW(host::SharedMemory(owner.handle(), 4096), std::runtime_error);
}

TEST(SharedMemory, AHandleCannotLeadToAnOrdinaryFile) {
  const test::Scratch scratch;
  const std::string path = scratch.write("precious", std::string(4096, 'x'));
  const host::FileDescriptor file(::open(path.c_str(), O_RDWR));
  EXPECT_THROW(host::SharedMemory(fmt::format("{} {} 1", ::getpid(), file.get()), 4096),
               std::runtime_error);
  EXPECT_THROW(host::SharedMemory(path, 4096), std::runtime_error);
}

}  // namespace
}  // namespace perftest::lsa
