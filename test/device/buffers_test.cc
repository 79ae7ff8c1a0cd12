#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstring>
#include <span>
#include <vector>

#include "core/errors.h"
#include "core/units.h"
#include "device/layout.h"
#include "kernel/cursor.h"
#include "support/rows.h"
#include "workload/payload.h"

namespace perftest::device {

using namespace workload;
namespace {

std::vector<std::byte> bytes_of(const Payload& payload, std::uint64_t position) {
  std::vector<std::byte> bytes(1001);
  payload.write(bytes, position);
  return bytes;
}

TEST(Payload, TheFinalTheEarlierAndTheResetContentsDifferInEveryByte) {
  using namespace kernel;
  const Payload payload(Role::initiator, 0);
  for (const std::uint64_t one : {kEvenLapShift, kOddLapShift, kResetShift}) {
    for (std::uint64_t other = one + kTagBytes; other <= kFinalShift; other += kTagBytes) {
      const auto left = bytes_of(payload, one);
      const auto right = bytes_of(payload, other);
      EXPECT_TRUE(std::equal(left.begin(), left.end(), right.begin(), std::not_equal_to()));
    }
  }
}

TEST(Payload, EachSenderAndRoleHasItsOwn) {
  const auto first = bytes_of({Role::initiator, 0}, 0);
  EXPECT_NE(first, bytes_of({Role::initiator, 1}, 0));
  EXPECT_NE(first, bytes_of({Role::target, 0}, 0));
}

TEST(Payload, OfARankStartsTheFinalMessageWithThatRank) {
  const Payload payload = Payload::of_rank(7);
  const auto source = bytes_of(payload, 0);
  const auto final_message = std::span(source).subspan(kernel::kFinalShift);
  std::int64_t word = 0;
  std::memcpy(&word, final_message.data(), sizeof word);
  EXPECT_EQ(word, 7);
  EXPECT_FALSE(payload.first_difference(final_message, kernel::kFinalShift));
}

RC_GTEST_PROP(Payload, AnyFlippedBitIsFoundAtItsOffset, ()) {
  const Payload payload(Role::target, 3);
  std::vector<std::byte> memory(*rc::gen::inRange<std::size_t>(1, 20'000));
  payload.write(memory, 128);
  RC_ASSERT(!payload.first_difference(memory, 128));
  const auto offset = *rc::gen::inRange<std::size_t>(0, memory.size());
  memory[offset] ^= std::byte{1} << *rc::gen::inRange(0, 8);
  RC_ASSERT(payload.first_difference(memory, 128).value() == offset);
}

RC_GTEST_PROP(Layout, BuffersAreDisjointInsideTheRegionAndCoverTheWorkingSet, ()) {
  const Spec spec = test::spec_of(fmt::format("-t {} -s {} -T {} --working-set {} --verify {} {}",
                                              *rc::gen::elementOf(test::test_names(~kAtomics)),
                                              *rc::gen::inRange(1, 20'000), *rc::gen::inRange(1, 9),
                                              *rc::gen::inRange(0, 200'000),
                                              *rc::gen::element<std::string>("last", "all"),
                                              *rc::gen::element<std::string>("", "--split")));
  const Layout layout(spec);
  for (const Role role : {Role::initiator, Role::target}) {
    std::uint64_t end = layout.signal_bytes();
    std::uint64_t shares = 0;
    const auto claim = [&](bool held, std::uint64_t start, std::uint64_t bytes,
                           std::uint64_t first_message) {
      if (!held) return;
      RC_ASSERT(start >= end);
      RC_ASSERT((start + first_message) %
                    (share_bytes(spec, 0) >= kPageBytes ? kPageBytes : kernel::kLineBytes) ==
                0U);
      end = start + bytes;
    };
    for (std::uint32_t sender = 0; sender < spec.senders; ++sender) {
      const kernel::Slice slice = layout.slicing(role).of(sender);
      const std::uint64_t span = (slice.slots - 1) * slice.stride + slice.bytes;
      RC_ASSERT(slice.local.signals == sender * kernel::kSignalBytes);
      RC_ASSERT(slice.local.signals + kernel::kSignalBytes <= layout.signal_bytes());
      RC_ASSERT(slice.bytes == share_bytes(spec, sender));
      claim(layout.holds_source(role), slice.local.source, span + kernel::kFinalShift,
            kernel::kEvenLapShift);
      claim(layout.holds_destination(role), slice.local.destination, span, 0);
      claim(layout.holds_reference(role), slice.local.reference, span + kernel::kFinalShift,
            kernel::kEvenLapShift);
      RC_ASSERT(slice.slots * slice.stride * spec.senders >= spec.working_set_bytes);
      shares += slice.bytes;
    }
    RC_ASSERT(end <= layout.region_bytes(role));
    RC_ASSERT(shares == iteration_bytes(spec));
  }
}

TEST(Layout, NoLargeMessageStartsJustBeforeAPageBoundary) {
  const kernel::Slice slice =
      Layout(test::spec_of("-t put_bw -s 256M")).slicing(Role::initiator).of(0);
  kernel::Cursor cursor(slice, 0);
  const auto lead = [&] {
    const kernel::Transfer message = cursor.outgoing();
    return (message.local - message.remote) % kPageBytes;
  };
  EXPECT_EQ(lead(), 0U);
  cursor.advance();
  EXPECT_EQ(lead(), 64U);
  cursor.mark_final();
  EXPECT_EQ(lead(), 192U);
}

TEST(Layout, ADestinationStaysWarmWhereOnlyTheFinalMessageInOneBufferIsRead) {
  for (const char* row : {"-t put_bw -s 8M", "-t get_lat", "-t tag_bw --bidir"}) {
    EXPECT_TRUE(Layout(test::spec_of(row)).keeps_warm_destination()) << row;
  }
  for (const char* row : {"-t put_lat", "-t get_lat --verify all", "-t put_bw --working-set 1M"}) {
    EXPECT_FALSE(Layout(test::spec_of(row)).keeps_warm_destination()) << row;
  }
}

TEST(Layout, SizesThatWouldOverflowAreRefused) {
  EXPECT_THROW(Layout(test::spec_of("-t put_bw -s 1024G -T 1024 -O 4096 --verify all")),
               Unavailable);
}

}  // namespace
}  // namespace perftest::device
