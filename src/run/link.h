// The conversation between two ranks, and the watch that they keep on each other.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "bootstrap/bootstrap.h"
#include "run/ending.h"

namespace perftest::run {

// While either rank works or waits, it sends beats that say whether anything has moved on its side.
// A peer that is silent for the timeout is lost (PeerLost). If both are heard but nothing moves on
// either for that long, the row fails. A slow transfer thus never times out, and no wait is
// endless.
class Link {
 public:
  // Called again and again during a wait. Returns whether this rank's work has moved; may throw.
  using Watch = std::function<bool()>;

  // What a link needs of the rank's others. Either may be empty.
  struct Surroundings {
    std::function<void(const Link& but)> tend_others;
    std::function<bool()> told_to_end;  // then a short silence is enough to give the peer up
  };

  Link(bootstrap::Bootstrap& bootstrap, int peer, std::chrono::nanoseconds timeout,
       Surroundings surroundings = {});

  int peer() const { return peer_; }

  // Both ranks call it at the same point. Unless it is `brisk`, a link beats seldom.
  void set_timeout(std::chrono::nanoseconds timeout, bool brisk = true);

  // How often pulse() wants calling.
  std::chrono::nanoseconds period() const;

  // As pulse(), for a link that nothing waits on: only a silent peer is an error.
  void tend();
  void throw_if_peer_ended() const;

  // Beats, listens and checks the time, without waiting.
  void pulse(bool moved);

  void send(std::string_view kind, nlohmann::json body = {});
  nlohmann::json receive(std::string_view kind, const Watch& watch = {});
  // For a peer that is busy elsewhere: the wait lasts as long as it is heard from. An `eager` one
  // spins at first.
  nlohmann::json await(std::string_view kind, bool eager = false);

  // Both ranks call it, so it is a barrier too. They take turns, so long messages cannot jam.
  nlohmann::json exchange(std::string_view kind, nlohmann::json body = {}, const Watch& watch = {});

  // Both ranks call it once for each row, however that went, and are in step again afterwards.
  Ending end_row(const Ending& own, bool peer_is_busy = false);

 private:
  struct Message {
    std::string kind;
    nlohmann::json body;
  };

  void transmit(std::string_view kind, nlohmann::json body);
  void listen(std::chrono::nanoseconds patience);
  void check_time(bool moved);
  void check_silence(bool moved);
  [[noreturn]] void lose(const std::string& cause) const;

  bootstrap::Bootstrap& bootstrap_;
  int peer_;
  std::chrono::nanoseconds timeout_;
  Surroundings surroundings_;
  std::deque<Message> inbox_;
  std::chrono::steady_clock::time_point last_sent_;
  std::chrono::steady_clock::time_point last_heard_;
  std::chrono::steady_clock::time_point last_moved_;
  std::chrono::steady_clock::time_point last_checked_;
  bool moved_since_sent_ = false;
  bool brisk_ = true;
};

}  // namespace perftest::run
