#include "run/links.h"

#include <future>
#include <utility>

#include "core/errors.h"
#include "run/link.h"

namespace perftest::run {

Links::Links(bootstrap::Bootstrap& bootstrap, std::chrono::nanoseconds timeout,
             std::function<bool()> told_to_end, Links* outer)
    : bootstrap_(bootstrap),
      timeout_(timeout),
      told_to_end_(std::move(told_to_end)),
      outer_(outer) {}

Links::~Links() = default;

Link& Links::to(int peer) {
  std::unique_ptr<Link>& link = links_[peer];
  if (!link) {
    link = std::make_unique<Link>(
        bootstrap_, peer, timeout_,
        Link::Surroundings{[this](const Link& but) { tend(&but); }, told_to_end_});
    link->set_timeout(timeout_, is_small());
  }
  return *link;
}

void Links::release(int peer) {
  if (peer == 0 || rank() == 0) {
    to(peer).set_timeout(timeout_, is_small());
  } else {
    close(peer);
  }
}

void Links::close(int peer) { links_.erase(peer); }

void Links::tend(const Link* but) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_round_) return;
  next_round_ = now + std::chrono::microseconds(250) * links_.size();
  for (const auto& [peer, link] : links_) {
    if (link.get() != but) link->tend();
  }
  if (outer_ != nullptr) outer_->tend();
}

void Links::keep_alive_during(const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  while (done.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
    try {
      tend();
    } catch (const PeerLost&) {
      // Whatever is said next finds that out again.
    }
  }
  done.get();
}

}  // namespace perftest::run
