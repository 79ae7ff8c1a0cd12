#include "workload/collective/tests.h"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "core/units.h"
#include "core/values.h"
#include "workload/collective/collective.h"

namespace perftest::workload {
namespace {

using Place = CollectiveShape::Place;
using Origin = CollectiveShape::Origin;
using Root = CollectiveShape::Root;
constexpr auto kPieceForEachRank = CollectiveShape::Pieces::one_for_each_rank;
constexpr auto kNoPieces = CollectiveShape::Pieces::none;

Traffic one_message_from_each_rank(const Spec& spec) {
  return {.bytes = spec.size_bytes, .messages = 1};
}

void apply_collective_defaults(Spec& spec) {
  const CollectiveShape& shape = spec.test->collective.value();
  std::uint64_t bytes = 0;
  for (const std::uint64_t piece : spec.pieces) bytes += piece;
  if (!shape.moves_data()) {
    spec.pieces = {0};
    spec.verify = Verify::off;
  } else if (!shape.reduces) {
    // Data that is only moved may have any length, and then goes as plain bytes.
    if (bytes % spec.type.bytes() != 0) spec.type = {};
  } else if (spec.type.scalar == ScalarType::none) {
    spec.type = {ScalarType::f32};
  }
}

std::string why_not_whole_scalars(const Spec& spec) {
  if (spec.size_bytes % spec.type.bytes() == 0) return {};
  return fmt::format("{} of {} takes a multiple of {} bytes; change the size, or give --type i8",
                     spec.test->name, spec.type.name(), spec.type.bytes());
}

std::string why_not_a_scalar(const Spec& spec) {
  if (spec.type.width == 1) return {};
  return fmt::format("{} takes no vector; give --type {}", spec.test->name,
                     ElementType{spec.type.scalar}.name());
}

// Completes an entry with what all collectives have in common.
constexpr TestInfo collective(TestInfo test, const CollectiveShape& shape) {
  test.participants = Participants::all;
  test.ranks_needed = 1;
  test.default_transport = kAutoTransport;
  // A transport whose library has no collectives builds them from tagged messages, so the route
  // for those is the one that offers collectives.
  test.command = Command::tag;
  test.pattern = Pattern::one_at_a_time;
  test.collective = std::optional(shape);
  test.headline = Metric::latency;
  test.traffic = one_message_from_each_rank;
  test.takes_size = shape.source != kNoPieces;
  test.apply_defaults = apply_collective_defaults;
  test.why_size_is_wrong = why_not_whole_scalars;
  test.why_type_is_wrong = why_not_a_scalar;
  test.make_workload = make_collective;
  return test;
}

// The share of the data that is not a rank's own.
constexpr double others_share(double ranks) { return (ranks - 1) / ranks; }

// clang-format off
constexpr std::array kCollectiveTests{
  collective({.name = "allreduce", .summary = "time to reduce -s bytes of all ranks, onto each"},
             {.reduces = true,
              .bus_factor = [](double ranks) { return 2 * others_share(ranks); },
              .waits_for_all = true}),
  collective({.name = "reduce", .summary = "time to reduce -s bytes of all ranks, onto the root"},
             {.root = Root::receives, .reduces = true}),
  collective({.name = "broadcast", .summary = "time for the root to send -s bytes to every rank"},
             {.root = Root::sends, .origin = [](Place to) { return Origin{to.root, 0}; }}),
  collective({.name = "allgather", .summary = "time for every rank to gather -s bytes from each"},
             {.result = kPieceForEachRank,
              .origin = [](Place to) { return Origin{to.piece, 0}; },
              .bus_factor = others_share, .waits_for_all = true}),
  collective({.name = "reduce_scatter", .summary = "time to reduce a different -s bytes onto each rank"},
             {.source = kPieceForEachRank, .reduces = true,
              .origin = [](Place to) { return Origin{.piece = to.rank}; },
              .bus_factor = others_share, .waits_for_all = true}),
  collective({.name = "alltoall", .summary = "time for every rank to send a different -s bytes to each"},
             {.source = kPieceForEachRank, .result = kPieceForEachRank,
              .origin = [](Place to) { return Origin{to.piece, to.rank}; },
              .bus_factor = others_share, .waits_for_all = true}),
  collective({.name = "sendrecv", .summary = "time for every rank to send -s bytes to the next, in a ring"},
             {.origin = [](Place to) { return Origin{(to.rank + to.ranks - 1) % to.ranks, 0}; }}),
  collective({.name = "barrier", .summary = "time for all ranks to wait for each other"},
             {.source = kNoPieces, .result = kNoPieces, .waits_for_all = true}),
};
// clang-format on

template <class Test>
bool is_collective_that(const SpecBuilder& row, Test test) {
  return row.spec.test->collective && test(*row.spec.test->collective);
}

constexpr Scope kCollectives{
    [](const SpecBuilder& row) { return row.spec.test->collective.has_value(); }, "collectives"};
constexpr Scope kWithBuffers{[](const SpecBuilder& row) {
                               return is_collective_that(
                                   row, [](const auto& shape) { return shape.moves_data(); });
                             },
                             "collectives that move data"};
constexpr Scope kReductions{[](const SpecBuilder& row) {
                              return is_collective_that(
                                  row, [](const auto& shape) { return shape.reduces; });
                            },
                            "collectives that reduce, such as allreduce"};
constexpr Scope kWithRoot{[](const SpecBuilder& row) {
                            return is_collective_that(
                                row, [](const auto& shape) { return shape.root != Root::none; });
                          },
                          "collectives that have a root, such as reduce and broadcast"};
constexpr Scope kAllgather{
    [](const SpecBuilder& row) { return row.spec.test->name == "allgather"; }, "allgather"};

void set_reduction(SpecBuilder& row, std::string_view value) {
  row.spec.op = parse_named<Reduction>(value, kReductionNames);
}

void set_root(SpecBuilder& row, std::string_view value) {
  row.spec.root = static_cast<int>(parse_bounded(value, 0, std::numeric_limits<int>::max()));
}

void set_least_bus_bandwidth(SpecBuilder& row, std::string_view value) {
  row.spec.min_bus_bytes_per_s = parse_bandwidth(value);
}

// clang-format off
constexpr std::array kCollectiveOptions{
  Option{0, "op", "OP", Topic::own_section, "the reduction: sum (default), prod, min, max",
         set_reduction, {}, kReductions},
  Option{0, "root", "RANK", Topic::own_section, "of a collective that has one, such as reduce (0)",
         set_root, {}, kWithRoot},
  Option{0, "in-place", "", Topic::own_section, "the result takes the place of the source",
         &turn_on<&Spec::in_place>, {}, kWithBuffers},
  Option{0, "pipelined", "", Topic::own_section,
         "queue 20 calls and wait once, as nccl-tests does, instead of timing each alone",
         &turn_on<&Spec::pipelined>, {}, kCollectives},
  Option{0, "graph", "", Topic::own_section, "capture the calls in a GPU graph, and time its launches",
         &turn_on<&Spec::graph>, {}, kCollectives},
  Option{0, "with-counts", "", Topic::own_section,
         "allgather gathers each rank's count first, and its calls run back to back",
         &turn_on<&Spec::with_counts>, {}, kAllgather},
  Option{0, "min-busbw", "RATE", Topic::verdicts, "exit 3 if a collective's bus bandwidth is lower",
         set_least_bus_bandwidth, {}, kWithBuffers},
};
// clang-format on

}  // namespace

void add_collective_tests(Inventory& inventory) {
  inventory.add_tests(kCollectiveTests);
  inventory.option_groups.push_back({kCollectiveOptions, "Collectives", /*is_of_tests=*/true});
}

}  // namespace perftest::workload
