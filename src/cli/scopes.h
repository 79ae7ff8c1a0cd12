// The scopes of the options that all tests and transports share.
#pragma once

#include <algorithm>

#include "core/inventory.h"

namespace perftest::cli::scope {

inline bool moves_data(const SpecBuilder& row) { return row.spec.test->has_transport; }
inline bool is_transfer(const SpecBuilder& row) { return row.is_transfer(); }
inline bool is_stream(const SpecBuilder& row) { return row.is_stream(); }
inline bool is_put_ping_pong(const SpecBuilder& row) { return row.is_put_ping_pong(); }
inline bool has_buffers(const SpecBuilder& row) { return row.spec.test->uses(~kAtomics); }
inline bool takes_size(const SpecBuilder& row) { return row.spec.test->takes_size; }

inline bool takes_threads(const SpecBuilder& row) {
  return row.is_transfer() ||
         (row.spec.test->uses_each_core && !row.spec.initiator.issues_on_gpu());
}

inline bool has_direction(const SpecBuilder& row) {
  const Pairing pairing = row.spec.pairing;
  return row.is_transfer() && (pairing == Pairing::first_last || pairing == Pairing::multi_pair);
}

inline bool has_series(const SpecBuilder& row) {
  return row.spec.test->participants != Participants::ring;
}

inline bool takes_load(const SpecBuilder& row) {
  return moves_data(row) && has_series(row) && row.spec.pairing != Pairing::all_pairs;
}

inline bool has_bandwidth(const SpecBuilder& row) {
  const TestInfo& test = *row.spec.test;
  return test.collective ? test.collective->moves_data() : test.headline != Metric::flop_rate;
}

// A collective that only moves its elements has no use for vectors.
inline bool takes_type(const SpecBuilder& row) {
  const std::optional<CollectiveShape>& shape = row.spec.test->collective;
  if (!shape) return !row.spec.test->has_transport;
  return shape->reduces || (shape->moves_data() && row.spec.type.width == 1);
}

// Any test accepts -O 1, since that describes a test without a window too.
inline bool takes_window(const SpecBuilder& row) {
  return row.is_stream() || row.outstanding.value_or(1) == 1;
}

// `auto` can keep off shared memory if any transport can.
inline bool honours_disable_p2p(const SpecBuilder& row) {
  return std::ranges::any_of(row.inventory.transports, [&](const TransportInfo& transport) {
    return (row.spec.transport == transport.name || row.spec.transport == kAutoTransport) &&
           transport.honours_disable_p2p != nullptr && transport.honours_disable_p2p(row.spec);
  });
}

inline constexpr Scope kMoves{moves_data, "tests that move data between ranks"};
inline constexpr Scope kTransfers{is_transfer, "tests between two ranks"};
inline constexpr Scope kOneWay{has_direction, "tests between two ranks, without --all-pairs"};
inline constexpr Scope kSeries{has_series, "tests other than hello"};
inline constexpr Scope kLoadable{takes_load, "transfers without --all-pairs, and collectives"};
inline constexpr Scope kBuffers{has_buffers, "puts, gets and sends"};
inline constexpr Scope kSized{takes_size, "tests other than hello and barrier"};
inline constexpr Scope kTyped{
    takes_type, "saxpy and fma_chains and, without a vector, collectives that move data"};
inline constexpr Scope kThreads{takes_threads,
                                "tests between two ranks, and saxpy and fma_chains on a CPU"};
inline constexpr Scope kBandwidths{has_bandwidth, "tests that have a bandwidth"};
inline constexpr Scope kStreams{is_stream, "streams, such as put_bw"};
inline constexpr Scope kWindows{takes_window, "streams, such as put_bw"};
inline constexpr Scope kPutPingPongs{is_put_ping_pong, "ping-pongs of puts, such as put_lat"};
inline constexpr Scope kNetworks{honours_disable_p2p,
                                 "auto, and UCX's transports where they choose the path"};

}  // namespace perftest::cli::scope
