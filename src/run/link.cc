#include "run/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "core/errors.h"

namespace perftest::run {
namespace {

using nlohmann::json;
using std::chrono::steady_clock;

constexpr std::string_view kBeat = "beat";
constexpr std::string_view kEnding = "ending";

// When a rank dies, mpirun sends the others SIGTERM, and SIGKILL a second later.
constexpr std::chrono::milliseconds kHurriedSilence{600};

class Stalled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Every message is [kind, body].
json parse(const std::string& text) {
  const auto shallow = [](int depth, json::parse_event_t, json&) {
    if (depth > 8) throw Malformed();
    return true;
  };
  json message = json::parse(text, shallow, /*allow_exceptions=*/false);
  if (!message.is_array() || message.size() != 2 || !message[0].is_string()) throw Malformed();
  return message;
}

Ending ending_in(const json& body) {
  if (body.is_array() && body.size() == 2 && body[1].is_string()) {
    for (const RowStatus status : {RowStatus::ok, RowStatus::skipped, RowStatus::failed}) {
      if (body[0] == std::string(name_of(status))) return {status, body[1].get<std::string>()};
    }
  }
  throw Malformed();
}

}  // namespace

Link::Link(bootstrap::Bootstrap& bootstrap, int peer, std::chrono::nanoseconds timeout,
           Surroundings surroundings)
    : bootstrap_(bootstrap),
      peer_(peer),
      timeout_(timeout),
      surroundings_(std::move(surroundings)),
      last_sent_(steady_clock::now()),
      last_heard_(last_sent_),
      last_moved_(last_sent_),
      last_checked_(last_sent_) {}

void Link::set_timeout(std::chrono::nanoseconds timeout, bool brisk) {
  timeout_ = timeout;
  brisk_ = brisk;
  last_heard_ = last_moved_ = last_checked_ = steady_clock::now();
}

std::chrono::nanoseconds Link::period() const {
  return std::min<std::chrono::nanoseconds>(timeout_ / 8, std::chrono::milliseconds(100));
}

void Link::lose(const std::string& cause) const { throw PeerLost(cause, peer_); }

void Link::transmit(std::string_view kind, json body) {
  const json message = json::array({kind, std::move(body)});
  try {
    bootstrap_.send(peer_, message.dump(-1, ' ', false, json::error_handler_t::replace), timeout_);
  } catch (const PeerLost& lost) {
    lose(lost.what());
  }
  last_sent_ = steady_clock::now();
  moved_since_sent_ = false;
}

// It stops at the first message that matters: that may be the peer's last before it closes.
void Link::listen(std::chrono::nanoseconds patience) {
  constexpr std::size_t kMostUnread = 16;
  try {
    while (const auto text = bootstrap_.receive(peer_, std::exchange(patience, {}))) {
      json message = parse(*text);
      auto kind = message[0].get<std::string>();
      last_heard_ = steady_clock::now();
      if (kind != kBeat || message[1] == true) last_moved_ = last_heard_;
      if (kind == kBeat) continue;
      if (inbox_.size() == kMostUnread) throw PeerLost("it sent a message out of turn");
      inbox_.push_back({std::move(kind), std::move(message[1])});
      return;
    }
  } catch (const PeerLost& lost) {
    lose(lost.what());
  }
}

void Link::check_silence(bool moved) {
  const auto now = steady_clock::now();
  const std::chrono::nanoseconds beat =
      brisk_ ? period() : std::min<std::chrono::nanoseconds>(timeout_ / 8, std::chrono::seconds(2));
  // Time in which this rank was not looking, as after Ctrl-Z, is not held against the peer.
  const auto unwatched = now - std::exchange(last_checked_, now) - 2 * beat;
  if (unwatched > beat) {
    last_heard_ = std::min(now, last_heard_ + unwatched);
    last_moved_ = std::min(now, last_moved_ + unwatched);
  }
  if (moved) {
    last_moved_ = now;
    moved_since_sent_ = true;
  }
  if (now - last_heard_ > timeout_) {
    lose(fmt::format("no word from it for {} (--timeout)", format_time(timeout_)));
  }
  if (brisk_ && now - last_heard_ > kHurriedSilence && surroundings_.told_to_end &&
      surroundings_.told_to_end()) {
    lose("it has fallen silent, and this rank was told to end");
  }
  if (now - last_sent_ >= beat) transmit(kBeat, moved_since_sent_);
}

void Link::check_time(bool moved) {
  check_silence(moved);
  // A peer that has stopped moved last when it was last heard, and is lost rather than stalled.
  if (last_checked_ - last_moved_ > timeout_ && last_heard_ - last_moved_ > timeout_ / 2) {
    throw Stalled(fmt::format("nothing has moved for {} (--timeout)", format_time(timeout_)));
  }
  if (surroundings_.tend_others) surroundings_.tend_others(*this);
}

void Link::tend() {
  listen({});
  check_silence(true);
}

void Link::throw_if_peer_ended() const {
  for (const Message& message : inbox_) {
    if (message.kind != kEnding) continue;
    if (Ending ending = ending_in(message.body); ending.status != RowStatus::ok) {
      throw PeerEndedRow(std::move(ending));
    }
  }
}

void Link::pulse(bool moved) {
  listen({});
  check_time(moved);
  throw_if_peer_ended();
}

void Link::send(std::string_view kind, json body) {
  transmit(kind, std::move(body));
  last_moved_ = last_sent_;
}

json Link::receive(std::string_view kind, const Watch& watch) {
  while (inbox_.empty()) {
    listen(period());
    if (inbox_.empty()) check_time(watch && watch());
  }
  throw_if_peer_ended();
  Message message = std::move(inbox_.front());
  inbox_.pop_front();
  if (message.kind != kind) lose("it sent a message out of turn");
  return std::move(message.body);
}

json Link::await(std::string_view kind, bool eager) {
  const auto until = steady_clock::now() + std::chrono::milliseconds(eager ? 50 : 0);
  for (; inbox_.empty() && steady_clock::now() < until; std::this_thread::yield()) listen({});
  return receive(kind, [] { return true; });
}

json Link::exchange(std::string_view kind, json body, const Watch& watch) {
  if (bootstrap_.rank() < peer_) {
    send(kind, std::move(body));
    return receive(kind, watch);
  }
  json theirs = receive(kind, watch);
  send(kind, std::move(body));
  return theirs;
}

Ending Link::end_row(const Ending& own, bool peer_is_busy) {
  send(kEnding, json::array({name_of(own.status), own.reason}));
  try {
    for (;;) {
      // What the peer said before it learnt of a failure is of no use now.
      while (!inbox_.empty()) {
        const Message message = std::move(inbox_.front());
        inbox_.pop_front();
        if (message.kind == kEnding) return ending_in(message.body);
      }
      listen(period());
      if (inbox_.empty()) check_time(peer_is_busy);
    }
  } catch (const Stalled& stalled) {
    lose(stalled.what());
  }
}

}  // namespace perftest::run
