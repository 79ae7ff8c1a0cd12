#include "control/local_ranks.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>
#include <utility>

#include "control/socket.h"
#include "core/errors.h"

namespace perftest::control {

LocalRanks::LocalRanks(int size) {
  for (int rank = 1; rank < size; ++rank) {
    auto [parents_end, childs_end] = make_socket_pair();
    const pid_t child = ::fork();
    if (child < 0) throw_errno("cannot start the process of rank " + std::to_string(rank));
    if (child > 0) {
      children_.push_back(child);
      sockets_.push_back(std::move(parents_end));
      continue;
    }
    // If the parent is gone already, the socket says so.
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    rank_ = rank;
    children_.clear();
    sockets_.clear();
    sockets_.push_back(std::move(childs_end));
    return;
  }
}

LocalRanks::~LocalRanks() {
  sockets_.clear();
  // A rank waits for its worker first.
  const auto deadline = std::chrono::steady_clock::now() + 2 * kExitLimit;
  for (const pid_t child : children_) {
    while (::waitpid(child, nullptr, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) ::kill(child, SIGKILL);
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
}

void LocalRanks::kill(int rank) const {
  ::kill(children_.at(static_cast<std::size_t>(rank) - 1), SIGKILL);
}

}  // namespace perftest::control
