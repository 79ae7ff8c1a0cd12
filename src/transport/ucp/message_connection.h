// The host half of UCP's two-sided tests.
#pragma once

#include <deque>
#include <vector>

#include "transport/ucp/connection.h"
#include "transport/ucp/message_port.h"

namespace perftest::ucp {

// `P` is a port that is made from a MessagePort and a P::State, which lasts for the row and is
// itself made from a MessagePort.
template <class P>
class MessageConnection final : public Connection {
 public:
  static constexpr Commands kCommands = P::kCommands;

  explicit MessageConnection(const device::ConnectionConfig& its_config)
      : Connection(its_config),
        sender_lists_(its_config.tuning.issues_iov() || its_config.tuning.receives_iov
                          ? its_config.sender_requests * its_config.batch_operations *
                                its_config.lengths.size()
                          : 0),
        lists_(sender_lists_ * its_config.senders) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): only setting a handler throws, and this clears them
  ~MessageConnection() override {
    for (typename P::State& state : states_) state.close();
    release_workers();
  }

  void connect(const device::Address& peer) override {
    Connection::connect(peer);
    const Tuning& tuning = config().tuning;
    for (std::uint32_t sender = 0; sender < config().senders; ++sender) {
      Workers::Endpoint& own = endpoint_of(sender);
      int events = -1;
      if (tuning.sleeps) require(ucp_worker_get_efd(own.worker, &events), "sleep (-E sleep)");
      bases_.push_back({own.worker, own.handle, &own.error, memory(), memory_type(),
                        tuning.preregistered ? memory_handle() : nullptr, &config(),
                        lists_.empty() ? nullptr : &lists_[sender * sender_lists_], events});
      states_.emplace_back(bases_.back());
    }
  }

  P port(std::uint32_t sender) { return P(bases_[sender], states_[sender]); }

 private:
  std::size_t sender_lists_;
  std::vector<ucp_dt_iov_t> lists_;
  std::vector<MessagePort> bases_;
  std::deque<typename P::State> states_;
};

}  // namespace perftest::ucp
