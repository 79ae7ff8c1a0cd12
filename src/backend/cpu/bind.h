// Instantiates the kernels for the cpu backend over one transport. Include it in one translation
// unit for each transport.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "backend/cpu/group.h"
#include "backend/cpu/kernels.h"
#include "kernel/dispatch.h"
#include "kernel/run_stretch.h"

namespace perftest::cpu {

// `Connection` is a transport::Connection whose port(sender) gives a kernel::Port.
template <class Connection>
class KernelsOver final : public Kernels {
 public:
  template <class... Extra>
  explicit KernelsOver(const backend::Assignment& assignment, Extra&&... extra)
      : sender_requests_(
            kernel::request_count(assignment.spec.outstanding, assignment.spec.fc_window.value()) +
            kernel::kLineBytes / sizeof(Request)),
        requests_(sender_requests_ * assignment.spec.senders),
        connection_(assignment.needs, std::forward<Extra>(extra)...) {}

  transport::Connection& connection() override { return connection_; }

  kernel::Status run(std::uint32_t sender, Level level, Command command,
                     const kernel::Job& job) override {
    kernel::Status status = kernel::Status::ok;
    PERF_SWITCH_LEVEL(level, kLevel,
                      PERF_SWITCH_CMD(command, kCommand,
                                      status = launch<GroupAt<kLevel>, kCommand>(sender, job)));
    return status;
  }

  bool progress(std::uint32_t sender) override { return connection_.port(sender).progress(group_); }

 private:
  using Port = decltype(std::declval<Connection&>().port(0));
  using Request = typename Port::Request;

  template <class G, Command kCommand>
  [[gnu::noinline, gnu::flatten]] kernel::Status launch(std::uint32_t sender,
                                                        const kernel::Job& job) {
    return kernel::run_stretch<kCommand>(G{}, connection_.port(sender), job,
                                         &requests_[sender * sender_requests_]);
  }

  Group group_;
  std::size_t sender_requests_;  // with a gap, so that no two senders share a cache line
  // Before the connection, which may complete abandoned operations as it closes.
  std::vector<Request> requests_;
  Connection connection_;
};

template <class Connection>
std::unique_ptr<backend::Engine> make_engine(const backend::Assignment& assignment) {
  return make_engine_over(assignment, std::make_unique<KernelsOver<Connection>>(assignment));
}

}  // namespace perftest::cpu
