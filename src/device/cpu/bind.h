// Instantiates the kernels for the cpu backend over one transport. Include it in one translation
// unit for each transport.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "device/cpu/group.h"
#include "device/cpu/senders.h"
#include "device/registry.h"
#include "kernel/dispatch.h"
#include "kernel/run_stretch.h"

namespace perftest::cpu {

// `Connection` is a device::Connection whose port(sender) gives a kernel::Port.
template <class Connection, template <Level> class GroupOf = GroupAt>
class SendersOver final : public Senders {
 public:
  template <class... Extra>
  explicit SendersOver(const device::Assignment& assignment, Extra&&... extra)
      : Senders(assignment),
        level_(assignment.spec.level),
        command_(assignment.spec.command()),
        sender_requests_(assignment.config.sender_requests +
                         divide_up(kernel::kHostLineBytes, sizeof(Request))),
        requests_(sender_requests_ * assignment.spec.senders),
        connection_(assignment.config, std::forward<Extra>(extra)...) {}

  device::Connection& connection() override { return connection_; }

  void run(std::uint32_t sender, kernel::Job job) override {
    complete(job);
    PERF_SWITCH_LEVEL(
        level_, kLevel,
        PERF_SWITCH_CMD(command_, kCommand, launch<GroupOf<kLevel>, kCommand>(sender, job)));
  }

  bool progress(std::uint32_t sender, std::uint32_t polls) override {
    Port port = connection_.port(sender);
    if constexpr (kernel::Attends<Port>) port.attend();
    if constexpr (kernel::Answers<Port>) {
      // The last poll is left to progress(), which makes the peer's writes visible.
      for (; polls > 1; --polls) port.answer();
    }
    for (; polls > 0; --polls) {
      if (port.progress(group_)) return true;
    }
    return false;
  }

 private:
  using Port = decltype(std::declval<Connection&>().port(0));
  using Request = typename Port::Request;

  template <class G, Command kCommand>
  [[gnu::noinline]] PERF_FLATTEN void launch(std::uint32_t sender, const kernel::Job& job) {
    if constexpr (kIsIn<kCommand, Connection::kCommands>) {
      kernel::run_stretch<kCommand>(G{}, connection_.port(sender), job, sender,
                                    &requests_[sender * sender_requests_]);
    }
  }

  Group group_;
  Level level_;
  Command command_;
  std::size_t sender_requests_;  // with a gap, so that no two senders share a cache line
  // Declared before the connection, which may still complete pending requests as it closes.
  std::vector<Request> requests_;
  Connection connection_;
};

// Completes a route with the senders over `Connection`, and the commands that those can run.
template <class Connection>
device::Route route_over(device::Route route) {
  route.commands = Connection::kCommands;
  route.make_senders = [](const device::Assignment& assignment) {
    return std::make_unique<SendersOver<Connection>>(assignment);
  };
  return route;
}

}  // namespace perftest::cpu
