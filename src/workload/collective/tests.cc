#include "workload/collective/tests.h"

#include <array>

#include "workload/collective/collective.h"

namespace perftest::workload {
namespace {

Traffic one_message_from_each_rank(const Spec& spec) {
  return {.bytes = spec.size_bytes, .messages = 1};
}

// Completes an entry with what all collectives have in common.
constexpr TestInfo collective(TestInfo test) {
  test.participants = Participants::all;
  test.ranks_needed = 1;
  test.default_transport = kAutoTransport;
  // A transport whose library has no collectives builds them from tagged messages, so the route
  // for those is the one that offers collectives.
  test.command = Command::tag;
  test.pattern = Pattern::one_at_a_time;
  test.headline = Metric::latency;
  return test;
}

constexpr std::array kCollectiveTests{
    collective({.name = "allgather",
                .summary = "time for every rank to gather -s bytes from each",
                .traffic = one_message_from_each_rank,
                .make_workload =
                    [](const Setup& setup) {
                      return make_collective(setup,
                                             {.source_pieces = [](int) { return 1; },
                                              .result_pieces = [](int ranks) { return ranks; },
                                              .origin =
                                                  [](int, int piece) {
                                                    return CollectiveShape::Origin{piece, 0};
                                                  }});
                    }}),
};

}  // namespace

void add_collective_tests(Inventory& inventory) { inventory.add_tests(kCollectiveTests); }

}  // namespace perftest::workload
