#include "core/tuning.h"

namespace perftest {

std::map<std::string, std::string> describe(const Tuning& tuning) {
  std::map<std::string, std::string> options;
  const auto add = [&](bool differs, const char* name, std::string_view value = "on") {
    if (differs) options.emplace(name, value);
  };
  const auto name_in = [](const auto& names, auto value) {
    return std::string(names.at(static_cast<std::size_t>(value)));
  };
  add(!tuning.uct_transport.empty(), "uct-transport", tuning.uct_transport);
  add(!tuning.uct_device.empty(), "uct-device", tuning.uct_device);
  const DataLayout layout = tuning.layout.value_or(DataLayout::contig);
  add(layout != DataLayout::contig || tuning.receives_iov, "layout",
      name_in(kLayoutNames, layout) + (tuning.receives_iov ? ",iov" : ""));
  add(tuning.header_bytes.has_value(), "header", std::to_string(tuning.header_bytes.value_or(0)));
  add(tuning.stride_bytes > 0, "stride", std::to_string(tuning.stride_bytes));
  add(tuning.am_window != kDefaultAmWindow, "am-window", std::to_string(tuning.am_window));
  add(tuning.thread_mode != ThreadMode::serialized, "thread-mode",
      name_in(kThreadModeNames, tuning.thread_mode));
  add(tuning.async_mode != AsyncMode::thread_spinlock, "async",
      name_in(kAsyncModeNames, tuning.async_mode));
  add(tuning.wildcard, "wildcard");
  add(tuning.unexpected, "unexpected");
  add(tuning.borrows_data, "receive-mode", "recv_data");
  add(tuning.wakeup, "wakeup");
  add(tuning.sleeps, "wait-mode", "sleep");
  add(tuning.handles_errors, "error-handling");
  add(tuning.fails_over, "failover");
  add(tuning.copies_am, "am-copy");
  add(tuning.preregistered, "preregistered");
  add(tuning.nonblocking, "nonblocking");
  add(tuning.passive_target, "passive");
  add(tuning.confirms_window, "confirm-window");
  return options;
}

}  // namespace perftest
