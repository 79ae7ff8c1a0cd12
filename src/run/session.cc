#include "run/session.h"

#include <fmt/format.h>

#include <utility>

#include "run/link.h"
#include "run/measurement.h"
#include "run/messages.h"

namespace perftest::run {

// Between rows there is no row to fail, so whatever goes wrong is the end of the session.
template <class Action>
auto Session::talk(Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    peer_lost_ = true;
    bootstrap_.abandon();
    const std::string who =
        peer_.name.empty() ? fmt::format("rank {}", link_->peer()) : describe_rank(peer_);
    throw PeerLost(fmt::format("lost the peer, {}, in set-up: {}", who, error.what()));
  }
}

Session::Session(bootstrap::Bootstrap& bootstrap, Context context, std::chrono::nanoseconds timeout)
    : bootstrap_(bootstrap),
      context_(std::move(context)),
      timeout_(timeout),
      link_(std::make_unique<Link>(bootstrap, bootstrap.rank() == 0 ? bootstrap.size() - 1 : 0,
                                   timeout)) {
  peer_ = talk([&] { return decode_host(link_->exchange("hello", encode(context_.self))); });
  peer_.rank = link_->peer();
}

Session::~Session() = default;

void Session::give(const Order& order) {
  talk([&] {
    link_->send("order", encode(order));
    if (std::holds_alternative<Recipe>(order)) return;
    for (int rank = 1; rank < link_->peer(); ++rank) {
      bootstrap_.send(rank, encode(order).dump(), timeout_);
    }
    // Closing a socket can discard what the other end has yet to read.
    link_->receive("goodbye");
  });
}

Order Session::take() {
  return talk([&] {
    Order order = decode_order(link_->receive("order"));
    if (std::holds_alternative<ExitCode>(order)) link_->send("goodbye");
    return order;
  });
}

Result Session::measure(const Spec& spec) {
  Measurement measurement(spec, context_, peer_, *link_);
  Result result = measurement.run();
  if (measurement.peer_lost()) {
    peer_lost_ = true;
    bootstrap_.abandon();
  }
  return result;
}

void Session::keep_alive_during(const std::function<void()>& work) {
  peer_lost_ ? work() : link_->keep_alive_during(work);
}

void Session::refuse(const std::string& reason) {
  const Ending ending{RowStatus::failed,
                      fmt::format("{} refused the row: {}", describe_rank(self()), reason)};
  talk([&] { link_->end_row(ending); });
}

ExitCode stand_by(bootstrap::Bootstrap& bootstrap) {
  // There is no deadline here. The two ranks at work watch each other, and abort the job.
  for (;;) {
    if (const auto message = bootstrap.receive(0, std::chrono::hours(1))) {
      return std::get<ExitCode>(decode_order(nlohmann::json::parse(*message)));
    }
  }
}

}  // namespace perftest::run
