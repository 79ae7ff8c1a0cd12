#include "run/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "core/errors.h"

namespace perftest::run {
namespace {

using nlohmann::json;
using std::chrono::steady_clock;

constexpr std::string_view kBeat = "beat";
constexpr std::string_view kEnding = "ending";

// When a rank dies, mpirun sends the others SIGTERM, and SIGKILL a second later.
constexpr std::chrono::milliseconds kHurriedSilence{700};

class Stalled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_malformed() { throw PeerLost("it sent a malformed message"); }

// Every message is [kind, body].
json parse(const std::string& text) {
  const auto shallow = [](int depth, json::parse_event_t, json&) {
    if (depth > 8) throw_malformed();
    return true;
  };
  json message = json::parse(text, shallow, /*allow_exceptions=*/false);
  if (!message.is_array() || message.size() != 2 || !message[0].is_string()) throw_malformed();
  return message;
}

Ending ending_in(const json& body) {
  if (body.is_array() && body.size() == 2 && body[1].is_string()) {
    for (const RowStatus status : {RowStatus::ok, RowStatus::skipped, RowStatus::failed}) {
      if (body[0] == std::string(name_of(status))) return {status, body[1].get<std::string>()};
    }
  }
  throw_malformed();
}

}  // namespace

Link::Link(bootstrap::Bootstrap& bootstrap, int peer, std::chrono::nanoseconds timeout)
    : bootstrap_(bootstrap),
      peer_(peer),
      timeout_(timeout),
      last_sent_(steady_clock::now()),
      last_heard_(last_sent_),
      last_moved_(last_sent_),
      last_checked_(last_sent_) {}

std::chrono::nanoseconds Link::period() const {
  return std::min<std::chrono::nanoseconds>(timeout_ / 8, std::chrono::milliseconds(100));
}

void Link::transmit(std::string_view kind, json body) {
  const json message = json::array({kind, std::move(body)});
  bootstrap_.send(peer_, message.dump(-1, ' ', false, json::error_handler_t::replace), timeout_);
  last_sent_ = steady_clock::now();
  moved_since_sent_ = false;
}

void Link::listen(std::chrono::nanoseconds patience) {
  // It stops at the first message that matters: that may be the peer's last before it closes.
  while (const auto text = bootstrap_.receive(peer_, std::exchange(patience, {}))) {
    json message = parse(*text);
    auto kind = message[0].get<std::string>();
    last_heard_ = steady_clock::now();
    if (kind != kBeat || message[1] == true) last_moved_ = last_heard_;
    if (kind != kBeat) {
      inbox_.push_back({std::move(kind), std::move(message[1])});
      return;
    }
  }
}

void Link::check_time(bool moved) {
  const auto now = steady_clock::now();
  // Time in which this rank was not looking, as after Ctrl-Z, is not held against the peer.
  const auto unwatched = now - std::exchange(last_checked_, now) - 2 * period();
  if (unwatched > period()) {
    last_heard_ = std::min(now, last_heard_ + unwatched);
    last_moved_ = std::min(now, last_moved_ + unwatched);
  }
  if (moved) {
    last_moved_ = now;
    moved_since_sent_ = true;
  }
  if (now - last_heard_ > timeout_) {
    throw PeerLost(fmt::format("no word from it for {} (--timeout)", format_time(timeout_)));
  }
  if (hurried_ && now - last_heard_ > kHurriedSilence) {
    throw PeerLost("it has fallen silent, and this rank was told to end");
  }
  if (now - last_moved_ > timeout_) {
    throw Stalled(fmt::format("nothing has moved for {} (--timeout)", format_time(timeout_)));
  }
  if (now - last_sent_ >= period()) transmit(kBeat, moved_since_sent_);
}

void Link::throw_if_peer_ended() const {
  for (const Message& message : inbox_) {
    if (message.kind == kEnding && ending_in(message.body).status != RowStatus::ok) {
      throw PeerEndedRow();
    }
  }
}

void Link::pulse(bool moved) {
  listen({});
  throw_if_peer_ended();
  check_time(moved);
}

void Link::keep_alive_during(const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  try {
    while (done.wait_for(period()) == std::future_status::timeout) transmit(kBeat, true);
  } catch (const PeerLost&) {
    // Whatever is said next finds that out again.
  }
  done.get();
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
  if (message.kind != kind) throw PeerLost("it sent a message out of turn");
  return std::move(message.body);
}

json Link::exchange(std::string_view kind, json body, const Watch& watch) {
  if (leads()) {
    send(kind, std::move(body));
    return receive(kind, watch);
  }
  json theirs = receive(kind, watch);
  send(kind, std::move(body));
  return theirs;
}

Ending Link::end_row(const Ending& own) {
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
      if (inbox_.empty()) check_time(false);
    }
  } catch (const Stalled& stalled) {
    throw PeerLost(stalled.what());
  }
}

}  // namespace perftest::run
