#include "transport/ucp/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/text.h"
#include "core/units.h"
#include "core/values.h"
#include "transport/ucp/variables.h"

namespace perftest::ucp {
namespace {

// The scopes.

bool is_from_host(const SpecBuilder& row) {
  return row.is_transfer_over("ucp") && !row.spec.initiator.issues_on_gpu();
}

bool has_ucp_worker(const SpecBuilder& row) {
  return row.is_transfer_over("ucp") || row.is_transfer_over("proxy");
}

bool has_any_worker(const SpecBuilder& row) {
  return has_ucp_worker(row) || row.is_transfer_over("uct");
}

template <Commands kSet>
bool uses_command(const SpecBuilder& row) {
  return row.spec.test->uses(kSet);
}

template <Commands kSet>
bool uses_from_host(const SpecBuilder& row) {
  return is_from_host(row) && row.spec.test->uses(kSet);
}

bool takes_layout(const SpecBuilder& row) {
  const Spec& spec = row.spec;
  const DataLayout layout = spec.tuning.layout.value_or(DataLayout::contig);
  if (is_uct(layout)) return row.is_transfer_over("uct") && !spec.test->uses(kAtomics);
  return (layout == DataLayout::contig && !spec.tuning.receives_iov && spec.transport != "uct") ||
         uses_from_host<kTwoSided>(row);
}

bool passes_a_list(const SpecBuilder& row) {
  const Spec& spec = row.spec;
  return takes_layout(row) && (spec.tuning.issues_iov() || spec.tuning.receives_iov) &&
         row.sweep.empty() && spec.pieces.size() > 1 && !spec.test->uses(kPiecewise);
}

bool has_idle_target(const SpecBuilder& row) {
  const Spec& spec = row.spec;
  return spec.test->uses(kOneSided) && spec.pattern != Pattern::ping_pong && !spec.bidir &&
         (spec.verify != Verify::all || !spec.test->uses(kPuts)) &&
         (is_from_host(row) || row.is_transfer_over("uct"));
}

// A target that checks every message of a stream, or that sends, needs a thread of its own.
bool can_serve_itself(const SpecBuilder& row) {
  const Spec& spec = row.spec;
  const bool is_checked_by_target = spec.verify == Verify::all &&
                                    spec.pattern != Pattern::ping_pong &&
                                    spec.test->uses(kPuts | kTwoSided);
  return (is_from_host(row) || row.is_transfer_over("uct")) && !spec.target.issues_on_gpu() &&
         !is_checked_by_target && !spec.bidir && !spec.is_paced();
}

constexpr Scope kOneThread{can_serve_itself, "host threads on transports ucp and uct"};
constexpr Scope kAnyWorker{has_any_worker, "transports ucp, proxy and uct"};
constexpr Scope kUcpWorker{has_ucp_worker, "transports ucp and proxy"};
constexpr Scope kHostBuffers{uses_from_host<~kAtomics>, "puts, gets and sends on transport ucp"};
constexpr Scope kHostMessages{uses_from_host<kTwoSided>,
                              "tag, am and stream tests on transport ucp"};
constexpr Scope kHostTags{uses_from_host<kTagged>, "tag tests on transport ucp"};
constexpr Scope kByteStreams{uses_command<kSetOf<Command::stream>>, "stream_lat and stream_bw"};
constexpr Scope kActiveMessages{uses_command<kSetOf<Command::am>>, "am_lat and am_bw"};
constexpr Scope kLayouts{takes_layout,
                         "transport ucp (contig, and in tag, am and stream tests iov), and puts, "
                         "gets and am on uct (the others)"};
constexpr Scope kLists{passes_a_list, "several elements of -s with -D iov, shortiov or zcopy"};
constexpr Scope kIdleTargets{has_idle_target,
                             "one-sided tests on ucp and uct in which the target does nothing"};

// The setters.

template <bool Tuning::*kSwitch>
void tune(SpecBuilder& builder, std::string_view /*value*/) {
  builder.spec.tuning.*kSwitch = true;
}

void set_layout(SpecBuilder& builder, std::string_view value) {
  const std::vector<std::string_view> parts = split(value, ',');
  Tuning& tuning = builder.spec.tuning;
  const auto layout = parse_named<DataLayout>(parts[0], kLayoutNames);
  if (parts.size() > (is_uct(layout) ? 1U : 2U)) {
    throw UsageError("only contig and iov take a second layout, for the receiver");
  }
  tuning.layout = layout;
  tuning.receives_iov = parts.size() == 2 && parse_choice(parts[1], {"contig", "iov"}) == 1;
}

void set_stride(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.stride_bytes = parse_message_size(value);
}

void set_header(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.header_bytes = static_cast<std::uint32_t>(parse_message_size(value, kMiB));
}

void set_receive_mode(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.borrows_data = parse_choice(value, {"recv", "recv_data"}) == 1;
}

void set_wait_mode(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.sleeps = parse_choice(value, {"poll", "sleep"}) == 1;
}

void set_thread_mode(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.thread_mode = parse_named<ThreadMode>(value, kThreadModeNames);
}

void set_failover(SpecBuilder& builder, std::string_view /*value*/) {
  builder.spec.tuning.handles_errors = builder.spec.tuning.fails_over = true;
}

void refuse_mad(SpecBuilder& builder, std::string_view /*value*/) {
  builder.spec.refusal = "set-up over InfiniBand management datagrams (-K) is not supported";
}

void refuse_daemon(SpecBuilder& builder, std::string_view /*value*/) {
  builder.spec.refusal = "ucx_perftest's daemon (-g, -G) is not supported";
}

// clang-format off
constexpr std::array kUcxOptions{
  Option{'D', "layout", "SEND[,RECV]", Topic::own_section,
         "contig (default) or iov; on uct short, shortiov, bcopy or zcopy (the first that fits)",
         set_layout, {}, kLayouts},
  Option{'i', "stride", "SIZE", Topic::own_section,
         "from the start of one listed element to the next (packed)", set_stride, {}, kLists},
  Option{'H', "header", "SIZE", Topic::own_section,
         "active message header: beside the message on ucp (0), inside it on uct (8)",
         set_header, {}, kActiveMessages},
  Option{'y', "am-copy", "", Topic::own_section, "copy every active message out in its handler",
         &tune<&Tuning::copies_am>, {}, kActiveMessages},
  Option{'C', "wildcard", "", Topic::own_section, "receive with a wildcard tag",
         &tune<&Tuning::wildcard>, {}, kHostTags},
  Option{'U', "unexpected", "", Topic::own_section,
         "probe first, so that every message is unexpected",
         &tune<&Tuning::unexpected>, {}, kHostTags},
  Option{'r', "receive-mode", "MODE", Topic::own_section,
         "of a byte stream: recv (default), or recv_data, in UCP's own buffers",
         set_receive_mode, {}, kByteStreams},
  Option{'I', "wakeup", "", Topic::own_section, "create the context with the wakeup feature",
         &tune<&Tuning::wakeup>, {}, kUcpWorker},
  Option{'E', "wait-mode", "MODE", Topic::own_section, "poll (default), or sleep until an event",
         set_wait_mode, {}, kHostMessages},
  Option{'e', "error-handling", "", Topic::own_section,
         "create endpoints that handle a peer's failure",
         &tune<&Tuning::handles_errors>, {}, kUcpWorker},
  Option{0, "failover", "", Topic::own_section,
         "as -e, but move to another lane when one fails; needs UCX 1.22", set_failover, {}, kUcpWorker},
  Option{'z', "preregistered", "", Topic::own_section,
         "pass the buffer's registration with each operation",
         &tune<&Tuning::preregistered>, {}, kHostBuffers},
  Option{'B', "nonblocking", "", Topic::own_section, "register memory with the NONBLOCK flag",
         &tune<&Tuning::nonblocking>, {}, kAnyWorker},
  Option{'o', "passive", "", Topic::own_section,
         "the target of a one-sided test calls no progress",
         &tune<&Tuning::passive_target>, {}, kIdleTargets},
  Option{'M', "thread-mode", "MODE", Topic::own_section,
         "of each worker: single, serialized (default), multi", set_thread_mode, {}, kAnyWorker},

  // What -l means under --as ucx_perftest.
  Option{0, "self-endpoint", "", Topic::internal, "", &turn_on<&Spec::self_endpoint>, {}, kOneThread},

  // The flags of ucx_perftest that are refused by name.
  Option{'K', "mad", "CA:PORT", Topic::hidden, "", refuse_mad},
  Option{'g', "daemon-local", "ADDR", Topic::hidden, "", refuse_daemon},
  Option{'G', "daemon-remote", "ADDR", Topic::hidden, "", refuse_daemon},
};
// clang-format on

// UCX prefers shared memory to any network device, unless the row or UCX_TLS rules that out.
std::string warn_of_idle_net_devices(const Spec& spec,
                                     const std::map<std::string, std::string>& variables) {
  const auto devices = variables.find("UCX_NET_DEVICES");
  if (devices == variables.end() || devices->second.starts_with('^') ||
      variables.contains("UCX_TLS")) {
    return {};
  }
  const bool names_a_card = std::ranges::any_of(
      split(devices->second, ','),
      [](std::string_view name) { return !name.empty() && name != "lo" && name != "all"; });
  const Tuning& tuning = spec.tuning;
  if (!names_a_card || spec.disable_p2p || tuning.handles_errors || !tuning.uct_transport.empty() ||
      !tuning.uct_device.empty()) {
    return {};
  }
  return fmt::format(
      "UCX_NET_DEVICES={} has no effect: ranks on one host use shared memory; to go through the "
      "card, add {}",
      printable(devices->second), spec.transport == "uct" ? "-x and -d" : "--disable-p2p");
}

}  // namespace

OptionGroup ucx_options() { return {kUcxOptions, "UCX, as in ucx_perftest"}; }

void add_ucx_traits(TransportInfo& transport) {
  // With -x, the user has chosen the path.
  transport.honours_disable_p2p = [](const Spec& spec) {
    return spec.tuning.uct_transport.empty();
  };
  transport.tuning_variables = {"UCX_"};
  transport.known_variables = known_variables;
  transport.server_takes = is_safe_from_a_client;
  transport.named_network = [](const Spec& spec) {
    return NamedNetwork{spec.tuning.uct_device, spec.tuning.uct_transport};
  };
  transport.warning_on_one_host = warn_of_idle_net_devices;
}

}  // namespace perftest::ucp
