#include "support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <utility>

#include "core/errors.h"
#include "support/scratch.h"

namespace perftest::test {
namespace {

// Returns the end to write to.
host::FileDescriptor open_pipe(host::FileDescriptor& reader) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("pipe");
  reader = host::FileDescriptor(ends[0]);
  return host::FileDescriptor(ends[1]);
}

host::FileDescriptor open_terminal(host::FileDescriptor& reader) {
  reader = host::FileDescriptor(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!reader.valid() || ::unlockpt(reader.get()) != 0) throw_errno("pseudo-terminal");
  return host::FileDescriptor(::open(::ptsname(reader.get()), O_WRONLY | O_NOCTTY | O_CLOEXEC));
}

}  // namespace

Process::Process(const std::string& command, bool error_is_terminal)
    : command_(command), deadline_(std::chrono::steady_clock::now() + std::chrono::minutes(2)) {
  ::setenv("PERFTEST", PERFTEST_BUILD_DIR "/perftest", 0);
  ::setenv("TERM", "xterm", 1);
  const host::FileDescriptor out = open_pipe(streams_[0]);
  const host::FileDescriptor err =
      error_is_terminal ? open_terminal(streams_[1]) : open_pipe(streams_[1]);
  const std::string script = "exec </dev/null " + command;
  pid_ = ::fork();
  if (pid_ < 0) throw_errno("fork");
  if (pid_ == 0) {
    ::setpgid(0, 0);
    ::dup2(out.get(), STDOUT_FILENO);
    ::dup2(err.get(), STDERR_FILENO);
    ::execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    ::_exit(127);
  }
}

Process::~Process() {
  if (pid_ <= 0) return;
  for (const pid_t child : children()) ::kill(child, SIGKILL);
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    // "pid (name) state parent ..."
    const std::string status = read_file(entry.path() / "stat");
    pid_t pid = 0;
    pid_t parent = 0;
    char state = 0;
    std::istringstream(status) >> pid;
    std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
    if (parent == process) found.push_back(pid);
  }
  // In the order of their starts, even if the numbers have wrapped round.
  std::ranges::sort(found, {}, [&](pid_t child) { return std::pair(child < process, child); });
  return found;
}

// False once both streams have ended.
bool Process::read_more() {
  if (!streams_[0].valid() && !streams_[1].valid()) return false;
  std::array<pollfd, 2> polled{{{streams_[0].get(), POLLIN, 0}, {streams_[1].get(), POLLIN, 0}}};
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (left.count() <= 0 ||
      ::poll(polled.data(), polled.size(), static_cast<int>(left.count())) == 0) {
    throw std::runtime_error(fmt::format("'{}' hangs after: {}{}", command_, texts_[0], texts_[1]));
  }
  for (std::size_t stream = 0; stream < 2; ++stream) {
    if (polled.at(stream).revents == 0) continue;
    std::array<char, 4096> piece{};
    const ssize_t bytes = ::read(streams_.at(stream).get(), piece.data(), piece.size());
    if (bytes > 0) {
      texts_.at(stream).append(piece.data(), static_cast<std::size_t>(bytes));
    } else {
      streams_.at(stream) = {};
    }
  }
  return true;
}

std::string Process::await(std::size_t stream, std::string_view text) {
  while (texts_.at(stream).find(text) == std::string::npos) {
    if (!read_more()) {
      throw std::runtime_error(
          fmt::format("'{}' never said '{}': {}{}", command_, text, texts_[0], texts_[1]));
    }
  }
  return texts_.at(stream);
}

// The streams end only when every descendant has, so this also shows that none is left behind.
Finished Process::finish() {
  while (read_more()) {
  }
  int status = 0;
  ::waitpid(std::exchange(pid_, -1), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), texts_[0], texts_[1]};
}

Finished perftest(const std::string& arguments) {
  return Process("\"$PERFTEST\" " + arguments).finish();
}

}  // namespace perftest::test
