// A series of measurements between the first rank, which leads, and the last, which follows.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "bootstrap/bootstrap.h"
#include "run/context.h"
#include "run/order.h"

namespace perftest::run {

class Link;

// The leader calls give() and the follower take() for each order. If that is a row, both go on to
// measure(), or the follower to refuse(). All but measure() throw PeerLost, naming the peer.
class Session {
 public:
  // Introduces the two ranks to each other.
  Session(bootstrap::Bootstrap& bootstrap, Context context, std::chrono::nanoseconds timeout);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const HostInfo& self() const { return context_.self; }
  const HostInfo& peer() const { return peer_; }

  // An exit code goes to the ranks in between as well.
  void give(const Order& order);
  Order take();

  Result measure(const Spec& spec);
  void refuse(const std::string& reason);

  // For what may block between rows, such as printing. It runs on another thread.
  void keep_alive_during(const std::function<void()>& work);

  // After this there is nothing more to call.
  bool peer_lost() const { return peer_lost_; }

 private:
  template <class Action>
  auto talk(Action action);

  bootstrap::Bootstrap& bootstrap_;
  Context context_;
  std::chrono::nanoseconds timeout_;
  HostInfo peer_;
  std::unique_ptr<Link> link_;
  bool peer_lost_ = false;
};

// For the ranks in between: sleeps until the leader gives an exit code.
ExitCode stand_by(bootstrap::Bootstrap& bootstrap);

}  // namespace perftest::run
