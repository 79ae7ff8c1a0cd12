#include "workload/transfer/tests.h"

#include <array>
#include <string>

#include "workload/transfer/transfer.h"

namespace perftest::workload {
namespace {

Traffic transfer_traffic(const Spec& spec) {
  const std::uint64_t directions = spec.pattern == Pattern::ping_pong || spec.bidir ? 2 : 1;
  return {.bytes = directions * iteration_bytes(spec),
          .messages = directions * (spec.split ? 1 : spec.senders)};
}

std::string why_not_a_word(const Spec& spec) {
  return spec.size_bytes == 4 || spec.size_bytes == 8 ? "" : "an atomic operation has 4 or 8 bytes";
}

void run_once_by_default(Spec& spec) {
  if (spec.duration) return;
  spec.iterations = spec.iterations.value_or(1);
  spec.warmup_iterations = spec.warmup_iterations.value_or(0);
}

// Completes an entry with what all transfers have in common.
constexpr TestInfo transfer(TestInfo test) {
  test.traffic = transfer_traffic;
  test.make_workload = make_transfer;
  if (test.command && is_in(*test.command, kAtomics)) test.why_size_is_wrong = why_not_a_word;
  return test;
}

// clang-format off
constexpr std::array kTransferTests{
  transfer({.name = "put_lat", .summary = "put latency: half the round trip of a ping-pong",
            .prefixed_alias = "put_single_lat",
            .command = Command::put, .pattern = Pattern::ping_pong}),
  transfer({.name = "put_flush_lat",
            .summary = "put latency: one put and the flush that confirms its arrival",
            .command = Command::put, .pattern = Pattern::one_at_a_time}),
  transfer({.name = "put_bw", .summary = "put bandwidth and message rate",
            .prefixed_alias = "put_single_bw",
            .command = Command::put, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "put_multi_lat",
            .summary = "ping-pong of one put for each element of -s, then a counter increment",
            .command = Command::put_multi, .pattern = Pattern::ping_pong}),
  transfer({.name = "put_multi_bw", .summary = "a stream of such messages",
            .command = Command::put_multi, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "put_partial_lat",
            .summary = "put_multi_lat through index, offset and length arrays",
            .command = Command::put_partial, .pattern = Pattern::ping_pong}),
  transfer({.name = "put_partial_bw",
            .summary = "put_multi_bw through index, offset and length arrays",
            .command = Command::put_partial, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "get_lat", .summary = "get latency: from the request until the data is here",
            .alias = "get", .prefixed_alias = "get",
            .command = Command::get, .pattern = Pattern::one_at_a_time, .stream_test = "get_bw"}),
  transfer({.name = "get_bw", .summary = "get bandwidth and message rate",
            .command = Command::get, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "add_lat", .summary = "atomic add latency: half the round trip of a ping-pong",
            .command = Command::add, .pattern = Pattern::ping_pong}),
  transfer({.name = "add_mr", .summary = "atomic add rate",
            .prefixed_alias = "add",
            .command = Command::add, .pattern = Pattern::stream}),
  transfer({.name = "fadd", .summary = "atomic fetch-and-add latency, or with -O its rate",
            .command = Command::fadd, .pattern = Pattern::one_at_a_time}),
  transfer({.name = "swap", .summary = "atomic swap latency, or with -O its rate",
            .command = Command::swap, .pattern = Pattern::one_at_a_time}),
  transfer({.name = "cswap", .summary = "atomic compare-and-swap latency, or with -O its rate",
            .command = Command::cswap, .pattern = Pattern::one_at_a_time}),
  transfer({.name = "tag_lat", .summary = "send and receive latency: half the round trip",
            .command = Command::tag, .pattern = Pattern::ping_pong}),
  transfer({.name = "tag_bw", .summary = "send and receive bandwidth and message rate",
            .ranks_needed = 1,
            .command = Command::tag, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "tag_sync_lat", .summary = "tag_lat with sends that complete once matched",
            .command = Command::tag_sync, .pattern = Pattern::ping_pong}),
  transfer({.name = "tag_sync_bw", .summary = "tag_bw with sends that complete once matched",
            .command = Command::tag_sync, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "am_lat", .summary = "active message latency: half the round trip",
            .command = Command::am, .pattern = Pattern::ping_pong}),
  transfer({.name = "am_bw", .summary = "active message bandwidth and message rate",
            .command = Command::am, .pattern = Pattern::stream, .default_window = 32}),
  transfer({.name = "stream_lat", .summary = "latency of UCP's byte stream: half the round trip",
            .command = Command::stream, .pattern = Pattern::ping_pong}),
  transfer({.name = "stream_bw", .summary = "bandwidth of UCP's byte stream",
            .command = Command::stream, .pattern = Pattern::stream}),
  transfer({.name = "hello", .summary = "each rank gets a number from the next, and shows it",
            .participants = Participants::ring, .ranks_needed = 1,
            .command = Command::get, .pattern = Pattern::one_at_a_time,
            .shows_values = true, .takes_size = false, .apply_defaults = run_once_by_default}),
};
// clang-format on

}  // namespace

void add_transfer_tests(Inventory& inventory) { inventory.add_tests(kTransferTests); }

}  // namespace perftest::workload
