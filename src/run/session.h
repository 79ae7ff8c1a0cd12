// One rank's life among the others: introductions, the parts that it plays, and the end.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "run/attempt.h"
#include "run/links.h"

namespace perftest::run {

// Rank 0 leads (see Leader). Each other rank calls take(), then play() or refuse() if that gives a
// part. Those three and the constructor throw PeerLost, naming the peer.
class Session {
 public:
  Session(bootstrap::Bootstrap& bootstrap, Context context, std::chrono::nanoseconds timeout);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // By rank. The leader knows all; another rank has names only for those that it has met.
  const std::vector<HostInfo>& hosts() const { return hosts_; }

  void send_progress_to(ProgressSink sink) { context_.progress = std::move(sink); }

  Order take();
  Result play(const Part& part, const Spec& spec);
  void refuse(const Part& part, const std::string& reason);

  // For what may block between rows, such as printing. It runs on another thread.
  void keep_alive_during(const std::function<void()>& work);

  // After this nothing more can run.
  bool broken() const { return broken_; }
  // On the leader, why.
  const std::string& loss() const { return loss_; }

 private:
  friend class Leader;

  // Any error in `action` ends the session, as the loss of `suspect` unless it names another.
  void talk(int suspect, const std::function<void()>& action);
  Account perform(const Part& part, const Spec& spec);
  Account perform_both(const Part& part, const Spec& spec);
  Account finish(std::unique_ptr<Attempt> attempt);
  void break_off();

  bootstrap::Bootstrap& bootstrap_;
  Context context_;
  Links links_;
  std::vector<HostInfo> hosts_;
  std::shared_ptr<device::ConnectionCache> cache_;
  int keepsake_peer_ = -1;
  bool broken_ = false;
  std::string loss_;
};

}  // namespace perftest::run
