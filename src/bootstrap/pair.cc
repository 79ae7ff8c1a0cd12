#include "bootstrap/pair.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "bootstrap/socket.h"
#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

class Parent final : public SocketBootstrap {
 public:
  Parent(host::FileDescriptor socket, pid_t child)
      : SocketBootstrap(0, std::move(socket)), child_(child) {}

  // A child that was dismissed gets time to end by itself, since a profiler may write as it exits.
  ~Parent() override {
    const auto deadline = std::chrono::steady_clock::now() + grace_;
    while (std::chrono::steady_clock::now() < deadline) {
      if (::waitpid(child_, nullptr, WNOHANG) != 0) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    ::kill(child_, SIGKILL);
    ::waitpid(child_, nullptr, 0);
  }

  void abandon() override { grace_ = {}; }

 private:
  pid_t child_;
  std::chrono::seconds grace_{5};
};

}  // namespace

std::unique_ptr<Bootstrap> fork_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot connect to a child process");
  }
  host::FileDescriptor parents(ends[0]);
  host::FileDescriptor childs(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot start the peer process");
  if (child > 0) return std::make_unique<Parent>(std::move(parents), child);

  // If the parent is gone already, the socket says so.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  return std::make_unique<SocketBootstrap>(1, std::move(childs));
}

}  // namespace perftest::bootstrap
