#include "run/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>
#include <tuple>
#include <utility>

#include "bootstrap/loopback.h"
#include "run/collective.h"
#include "run/link.h"
#include "run/measurement.h"
#include "run/messages.h"

namespace perftest::run {

Session::Session(bootstrap::Bootstrap& bootstrap, Context context, std::chrono::nanoseconds timeout)
    : bootstrap_(bootstrap),
      context_(std::move(context)),
      links_(bootstrap, timeout, context_.interrupted),
      hosts_(static_cast<std::size_t>(bootstrap.size())),
      cache_(std::make_shared<device::ConnectionCache>()) {
  hosts_.at(static_cast<std::size_t>(bootstrap.rank())) = context_.self;
  const int first = bootstrap.rank() == 0 ? 1 : 0;
  const int last = bootstrap.rank() == 0 ? bootstrap.size() - 1 : 0;
  for (int other = first; other <= last; ++other) {
    talk(other, [&] { links_.to(other).send("hello", encode(context_.self)); });
  }
  for (int other = first; other <= last; ++other) {
    HostInfo& host = hosts_[static_cast<std::size_t>(other)];
    talk(other, [&] { host = decode_host(links_.to(other).await("hello")); });
    host.rank = other;
  }
}

// What is kept may wait for a peer as it closes.
Session::~Session() {
  if (!cache_->value) return;
  try {
    Errands errands;
    const auto give_up = [](bool in_grace) {
      if (!in_grace) throw PeerLost("it has gone");
    };
    errands.run([kept = cache_] { *kept = {}; }, give_up, std::chrono::seconds(broken_ ? 0 : 5));
  } catch (const std::exception&) {
    // The process is about to end.
  }
}

void Session::talk(int suspect, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    break_off();
    const auto* lost = dynamic_cast<const PeerLost*>(&error);
    throw PeerLost(describe_loss(lost != nullptr ? *lost : PeerLost(error.what()), hosts_, suspect,
                                 Phase::set_up));
  }
}

void Session::break_off() {
  broken_ = true;
  bootstrap_.abandon();
}

Order Session::take() {
  Order order;
  talk(0, [&] {
    order = decode_order(links_.to(0).await("order"));
    const auto* part = std::get_if<Part>(&order);
    if (part == nullptr) return links_.to(0).send("goodbye");

    const auto is_own = [&](unsigned cpu) {
      return std::ranges::count(context_.self.cpus, cpu) > 0;
    };
    const int peer = part->peer ? part->peer->rank : 0;
    if (peer < 0 || peer >= links_.size() || peer == links_.rank() ||
        !std::ranges::all_of(part->berth.cpus, is_own)) {
      throw Malformed();
    }
    if (peer != 0) hosts_[static_cast<std::size_t>(peer)] = part->peer.value();
  });
  return order;
}

Result Session::play(const Part& part, const Spec& spec) {
  if ((spec.test->participants == Participants::all) == part.peer.has_value())
    throw UsageError("it is for other ranks");
  const Account account = perform(part, spec);
  if (!account.fatal) {
    talk(0, [&] { links_.to(0).send("account", encode(account)); });
    return account.result;
  }
  // The leader may not know, and has results to save before the job is aborted.
  if (links_.size() > 2) {
    try {
      links_.to(0).send("account", encode(account));
      links_.keep_alive_during(
          [] { std::this_thread::sleep_for(std::chrono::milliseconds(1500)); });
    } catch (const PeerLost&) {
      // The first loss is the one to report.
    }
  }
  throw PeerLost(account.result.reason);
}

void Session::refuse(const Part& part, const std::string& reason) {
  Account account{{{},
                   RowStatus::failed,
                   fmt::format("{} refused the row: {}", describe_rank(context_.self), reason)}};
  const int peer = part.peer ? part.peer->rank : 0;
  talk(peer, [&] {
    links_.to(peer).end_row({RowStatus::failed, account.result.reason});
    links_.release(peer);
    links_.to(0).send("account", encode(account));
  });
}

void Session::keep_alive_during(const std::function<void()>& work) {
  broken_ ? work() : links_.keep_alive_during(work);
}

Account Session::perform(const Part& part, const Spec& spec) {
  const int peer = part.peer ? part.peer->rank : -1;
  if (std::exchange(keepsake_peer_, peer) != peer && cache_->value) {
    links_.keep_alive_during([this] { *cache_ = {}; });
  }
  const bool in_step = spec.pairing == Pairing::multi_pair && part.role == Role::initiator;
  const int crew_size = !part.peer ? links_.size() : in_step ? links_.size() / 2 : 0;
  std::optional<Crew> crew;
  if (crew_size > 0) crew.emplace(links_, crew_size, hosts_, spec.timeout);

  Account account =
      part.peer ? finish(std::make_unique<Measurement>(spec, context_, part, links_, peer,
                                                       crew ? &*crew : nullptr, cache_.get()))
                : finish(std::make_unique<Collective>(spec, context_, part, links_, crew.value()));
  if (account.fatal) break_off();
  if (part.peer) links_.release(peer);
  for (int other = 0; other < (links_.rank() == 0 ? crew_size : std::min(crew_size, 1)); ++other) {
    if (other != links_.rank()) links_.release(other);
  }
  return account;
}

// Two threads of this rank, which talk among themselves.
Account Session::perform_both(const Part& part, const Spec& spec) {
  Context context = context_;
  context.peer_is_thread = true;
  const auto ends = bootstrap::make_loopback();
  Links near(*ends[0], spec.timeout, {}, &links_);
  Links far(*ends[1], spec.timeout);

  Context quiet = context;
  quiet.progress = {};
  quiet.interrupted = {};
  Part other = part;
  other.role = Role::target;
  other.traced = false;
  auto target = std::async(std::launch::async, [&] {
    return finish(std::make_unique<Measurement>(spec, quiet, other, far, 0, nullptr, nullptr));
  });
  Account account =
      finish(std::make_unique<Measurement>(spec, context, part, near, 1, nullptr, nullptr));
  bool target_failed = false;
  near.keep_alive_during([&] { target_failed = target.get().fatal; });
  account.fatal = account.fatal || target_failed;
  if (account.fatal) break_off();
  account.result.ranks.resize(1);
  return account;
}

Account Session::finish(std::unique_ptr<Attempt> attempt) {
  Account account = attempt->run(hosts_);
  if (attempt->stuck()) std::ignore = attempt.release();
  return account;
}

}  // namespace perftest::run
