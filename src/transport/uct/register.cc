#include "transport/uct/register.h"

#include <array>

#include "config.h"
#include "core/text.h"
#include "core/values.h"
#include "transport/ucp/options.h"
#include "transport/ucp/register.h"

namespace perftest::uct {
namespace {

constexpr Scope kAnyRow{[](const SpecBuilder& row) { return row.spec.transport == "uct"; },
                        "transport uct"};
constexpr Scope kAmStreams{[](const SpecBuilder& row) {
                             return kAnyRow.includes(row) && row.is_stream() &&
                                    row.spec.command() == Command::am;
                           },
                           "am_bw on transport uct"};

void set_interface(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.uct_transport = lowercase(non_empty(value));
}

void set_device(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.uct_device = non_empty(value);
}

void set_am_window(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.am_window = parse_bounded(value, 1, 65536);
}

void set_async_mode(SpecBuilder& builder, std::string_view value) {
  builder.spec.tuning.async_mode = parse_named<AsyncMode>(
      lowercase(value) == "thread" ? "thread_spinlock" : value, kAsyncModeNames);
}

// clang-format off
constexpr std::array kOptions{
  Option{'x', "uct-transport", "NAME", Topic::own_section,
         "such as posix, tcp or rc_mlx5; selects uct", set_interface, {}, kAnyRow},
  Option{'d', "uct-device", "NAME", Topic::own_section,
         "such as memory, eth0 or mlx5_0:1; selects uct", set_device, {}, kAnyRow},
  Option{'W', "am-window", "N", Topic::own_section,
         "most active messages that the receiver has yet to take (127)",
         set_am_window, {}, kAmStreams},
  Option{'A', "async", "MODE", Topic::own_section,
         "thread_spinlock (default) or thread_mutex", set_async_mode, {}, kAnyRow},
};
// clang-format on

// As in ucx_perftest, -x, -d or one of UCT's layouts selects this transport, for any test it has.
bool is_implied_by(const Spec& spec) {
  const Tuning& tuning = spec.tuning;
  const bool asked_for = !tuning.uct_transport.empty() || !tuning.uct_device.empty() ||
                         is_uct(tuning.layout.value_or(DataLayout::contig));
  return asked_for && is_in(spec.command(), kOneSided | kSetOf<Command::am>);
}

// -W is what limits a stream of active messages.
std::optional<std::uint32_t> default_window(const Spec& spec) {
  if (spec.command() == Command::am) return 1;
  return std::nullopt;
}

// A device may have another name on the server's host.
void keep_server_device(Spec& row, const Spec& server) {
  if (!server.tuning.uct_device.empty()) row.tuning.uct_device = server.tuning.uct_device;
}

}  // namespace

void add_to(device::Registry& registry) {
  TransportInfo& info =
      registry.inventory.add_transport("uct", "UCX's transport layer, on the device of -x and -d");
  ucp::add_ucx_traits(info);
  info.host_only = true;
  info.is_implied_by = is_implied_by;
  info.default_window = default_window;
  info.keep_server_settings = keep_server_device;
  registry.inventory.option_groups.push_back({kOptions, "Transport uct"});
#if HAVE_UCX
  add_routes(registry);
#else
  info.summary = "UCX's transport layer";
  info.absent = ucp::kBuiltWithoutUcx;
#endif
}

}  // namespace perftest::uct
