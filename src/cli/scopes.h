// The scopes of the option table. Each looks at a draft whose test, pattern and transport are
// final.
#pragma once

#include "cli/options.h"

namespace perftest::cli::scope {

using D = const SpecBuilder&;

inline bool is_transfer(D d) { return d.spec.test->work == Work::transfer; }
inline bool is_stream(D d) { return is_transfer(d) && d.spec.pattern == Pattern::stream; }
inline bool is_over(D d, std::string_view transport) {
  return is_transfer(d) && d.spec.transport == transport;
}
inline bool is_host_ucp(D d) { return is_over(d, "ucp") && !d.spec.initiator.issues_on_gpu(); }
inline bool has_ucp_worker(D d) { return is_over(d, "ucp") || is_over(d, "proxy"); }
inline bool is_am(D d) { return d.spec.test->uses(kSetOf<Command::am>); }

inline bool takes_layout(D d) {
  const Tuning& tuning = d.spec.tuning;
  const DataLayout layout = tuning.layout.value_or(DataLayout::contig);
  if (is_uct(layout)) return is_over(d, "uct") && !d.spec.test->uses(kAtomics);
  return (layout == DataLayout::contig && !tuning.receives_iov && d.spec.transport != "uct") ||
         (is_host_ucp(d) && d.spec.test->uses(kTwoSided));
}

// clang-format off
inline constexpr Scope kMoves{[](D d) { return !d.spec.test->computes(); },
  "tests that move data between ranks"};
inline constexpr Scope kTransfers{is_transfer, "tests between two ranks"};
inline constexpr Scope kBuffers{[](D d) { return d.spec.test->uses(~kAtomics); },
  "puts, gets and sends"};
inline constexpr Scope kPairsMemory{[](D d) { return !d.spec.test->is_collective(); },
  "tests between two ranks, and hello"};
inline constexpr Scope kSized{[](D d) { return d.spec.test->work != Work::hello; },
  "tests other than hello"};
inline constexpr Scope kComputations{[](D d) { return d.spec.test->computes(); },
  "saxpy and fma_chains"};
inline constexpr Scope kThreads{
  [](D d) { return is_transfer(d) || (d.spec.test->computes() && !d.spec.initiator.issues_on_gpu()); },
  "tests between two ranks, and saxpy and fma_chains on a CPU"};
inline constexpr Scope kBandwidths{[](D d) { return d.spec.test->work != Work::fma_chains; },
  "tests that have a bandwidth"};
inline constexpr Scope kStreams{is_stream, "streams, such as put_bw"};
inline constexpr Scope kWindows{[](D d) { return is_stream(d) || d.outstanding.value_or(1) == 1; },
  "streams, such as put_bw"};
inline constexpr Scope kPutPingPongs{
  [](D d) { return d.spec.pattern == Pattern::ping_pong && d.spec.test->uses(kPuts); },
  "ping-pongs of puts, such as put_lat"};
inline constexpr Scope kShmem{[](D d) { return d.spec.transport == "shmem"; }, "transport shmem"};
inline constexpr Scope kShmemPingPongs{[](D d) { return kShmem.includes(d) && kPutPingPongs.includes(d); },
  "ping-pongs of puts on transport shmem"};
inline constexpr Scope kNetworks{
  [](D d) {
    const std::string& name = d.spec.transport;
    return !name.empty() && name != "lsa" && name != "mpi" && name != "shmem" &&
           d.spec.tuning.uct_transport.empty();
  },
  "auto, and UCX's transports where they choose the path"};
inline constexpr Scope kQueues{
  [](D d) {
    return (is_transfer(d) && d.spec.transport.ends_with("proxy")) ||
           (is_transfer(d) && d.spec.initiator.issues_on_gpu() && d.spec.transport != "lsa");
  },
  "transport proxy, and ucp and ibgda on a GPU"};

inline constexpr Scope kUcx{[](D d) { return has_ucp_worker(d) || is_over(d, "uct"); },
  "transports ucp, proxy and uct"};
inline constexpr Scope kUcp{has_ucp_worker, "transports ucp and proxy"};
inline constexpr Scope kUcpBuffers{[](D d) { return is_host_ucp(d) && kBuffers.includes(d); },
  "puts, gets and sends on transport ucp"};
inline constexpr Scope kUcpMessages{[](D d) { return is_host_ucp(d) && d.spec.test->uses(kTwoSided); },
  "tag, am and stream tests on transport ucp"};
inline constexpr Scope kUcpTags{[](D d) { return is_host_ucp(d) && d.spec.test->uses(kTagged); },
  "tag tests on transport ucp"};
inline constexpr Scope kByteStreams{[](D d) { return d.spec.test->uses(kSetOf<Command::stream>); },
  "stream_lat and stream_bw"};
inline constexpr Scope kActiveMessages{is_am, "am_lat and am_bw"};
inline constexpr Scope kUct{[](D d) { return d.spec.transport == "uct"; }, "transport uct"};
inline constexpr Scope kUctAmStreams{[](D d) { return is_over(d, "uct") && is_am(d) && is_stream(d); },
  "am_bw on transport uct"};
inline constexpr Scope kLayouts{takes_layout,
  "transport ucp (contig, and in tag, am and stream tests iov), and puts, gets and am on uct (the others)"};
inline constexpr Scope kLists{
  [](D d) {
    const Tuning& tuning = d.spec.tuning;
    return takes_layout(d) && (tuning.issues_iov() || tuning.receives_iov) && d.sweep.empty() &&
           d.spec.pieces.size() > 1 && !d.spec.test->uses(kPiecewise);
  },
  "several elements of -s with -D iov, shortiov or zcopy"};
inline constexpr Scope kPassiveTargets{
  [](D d) {
    const Spec& spec = d.spec;
    return spec.test->uses(kOneSided) && spec.pattern != Pattern::ping_pong && !spec.bidir &&
           (spec.verify != Verify::all || !spec.test->uses(kPuts)) &&
           (is_host_ucp(d) || is_over(d, "uct"));
  },
  "one-sided tests on ucp and uct in which the target does nothing"};
// clang-format on

}  // namespace perftest::cli::scope
