// The conversation between the two ranks of a test, and the watch that they keep on each other.
#pragma once

#include <chrono>
#include <deque>
#include <exception>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "bootstrap/bootstrap.h"
#include "core/result.h"

namespace perftest::run {

// How a row went on one rank.
struct Ending {
  RowStatus status = RowStatus::ok;
  std::string reason{};
};

// The peer has given up on the row. end_row() brings its reason.
class PeerEndedRow : public std::exception {};

// While either rank works or waits, it sends beats that say whether anything has moved on its side.
// A peer that is silent for the timeout is lost (PeerLost). If both are heard but nothing moves on
// either for that long, the row fails. A slow transfer thus never times out, and no wait is
// endless.
class Link {
 public:
  // Called again and again during a wait. Returns whether this rank's work has moved; may throw.
  using Watch = std::function<bool()>;

  Link(bootstrap::Bootstrap& bootstrap, int peer, std::chrono::nanoseconds timeout);

  bool leads() const { return bootstrap_.rank() < peer_; }
  int peer() const { return peer_; }

  void set_timeout(std::chrono::nanoseconds timeout) { timeout_ = timeout; }

  // From now on a short silence is enough to give the peer up.
  void hurry() { hurried_ = true; }

  // Runs `work`, which may block, on another thread, and keeps the peer from timing out meanwhile.
  void keep_alive_during(const std::function<void()>& work);

  // How often pulse() wants calling.
  std::chrono::nanoseconds period() const;

  // Beats, listens and checks the time, without waiting.
  void pulse(bool moved);

  void send(std::string_view kind, nlohmann::json body = {});
  nlohmann::json receive(std::string_view kind, const Watch& watch = {});

  // Both ranks call it, so it is a barrier too. They take turns, so long messages cannot jam.
  nlohmann::json exchange(std::string_view kind, nlohmann::json body = {}, const Watch& watch = {});

  // Both ranks call it once for each row, however that went, and are in step again afterwards.
  Ending end_row(const Ending& own);

 private:
  struct Message {
    std::string kind;
    nlohmann::json body;
  };

  void transmit(std::string_view kind, nlohmann::json body);
  void listen(std::chrono::nanoseconds patience);
  void check_time(bool moved);
  void throw_if_peer_ended() const;

  bootstrap::Bootstrap& bootstrap_;
  int peer_;
  std::chrono::nanoseconds timeout_;
  std::deque<Message> inbox_;
  std::chrono::steady_clock::time_point last_sent_;
  std::chrono::steady_clock::time_point last_heard_;
  std::chrono::steady_clock::time_point last_moved_;
  std::chrono::steady_clock::time_point last_checked_;
  bool moved_since_sent_ = false;
  bool hurried_ = false;
};

}  // namespace perftest::run
