// All of a rank's links. Whichever it waits on, the others are kept alive and watched.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>

#include "bootstrap/bootstrap.h"

namespace perftest::run {

class Link;

class Links {
 public:
  // A thread that talks over `bootstrap` in the middle of another conversation passes that one's
  // links as `outer`.
  Links(bootstrap::Bootstrap& bootstrap, std::chrono::nanoseconds timeout,
        std::function<bool()> told_to_end = {}, Links* outer = nullptr);
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links();

  int rank() const { return bootstrap_.rank(); }
  int size() const { return bootstrap_.size(); }
  // Whether there are few enough ranks for all links to beat briskly.
  bool is_small() const { return size() <= 64; }

  // Opens it if need be.
  Link& to(int peer);
  // After a row: a link with the leading rank goes back to the session's timeout, any other closes.
  void release(int peer);
  void close(int peer);

  // Throws PeerLost.
  void tend(const Link* but = nullptr);

  // Runs `work`, which may block, on another thread, and keeps the peers from timing out meanwhile.
  void keep_alive_during(const std::function<void()>& work);

 private:
  bootstrap::Bootstrap& bootstrap_;
  std::chrono::nanoseconds timeout_;
  std::function<bool()> told_to_end_;
  Links* outer_;
  std::map<int, std::unique_ptr<Link>> links_;
  std::chrono::steady_clock::time_point next_round_;
};

}  // namespace perftest::run
