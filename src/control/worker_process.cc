#include "control/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <optional>
#include <thread>
#include <utility>

#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "host/limits.h"

namespace perftest::control {
namespace {

constexpr std::size_t kLongestLine = 64 * kKiB;

// UCX and Open MPI follow a fatal message with banners and frames, which explain nothing.
bool is_part_of_backtrace(std::string_view line) {
  const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  return line.empty() || line.front() == ' ' || line.front() == '\t' || line.starts_with("===") ||
         line.starts_with("---") || has("] *** ") || (has("[0x") && line.ends_with(']'));
}

// The console has pointed descriptor 1 at the place for what libraries print.
void show(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// This process's command line up to the program's name. Where the dynamic loader was started by
// hand, it is what /proc/self/exe names, and its words come first.
std::vector<std::string> own_command() {
  std::vector<std::string> words;
  std::ifstream command("/proc/self/cmdline");
  for (std::string word; std::getline(command, word, '\0');) {
    words.push_back(word);
    if (word == program_invocation_name) return words;
  }
  return {program_invocation_name};
}

// This process's environment, with `variables` added or in the place of its own.
std::vector<std::string> environment_with(const Variables& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains(std::string(split(*entry, '=').front()))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

// With a null pointer at the end.
std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// The supervisor alone acts on an interrupt, though a terminal or a launcher signals both.
pid_t spawn(const host::FileDescriptor& socket, const host::FileDescriptor& output,
            const Variables& variables) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  ::fcntl(socket.get(), F_SETFD, 0);
  std::vector<std::string> words = own_command();
  words.insert(words.end(), {std::string(kWorkerFlag), std::to_string(socket.get())});
  std::vector<std::string> environment = environment_with(variables);
  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, "/proc/self/exe", &actions, &attributes,
                                  pointers_to(words).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_errno("cannot start a worker process");
  return pid;
}

class SpawnedWorker final : public WorkerProcess {
 public:
  SpawnedWorker(EventLoop& loop, const host::FileDescriptor& socket, const Variables& variables) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot start a worker process");
    output_ = host::FileDescriptor(ends[0]);
    const host::FileDescriptor workers_end(ends[1]);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    watch_.emplace(loop, output_, [this] { read_output(); });
    pid_ = spawn(socket, workers_end, variables);
  }

  ~SpawnedWorker() override {
    reap();
    show(log_.unreported_limit());
  }

  std::string end() override { return reap(); }

  std::string take_last_message() override {
    drain_output();
    return log_.take_last_message();
  }

  void begin_task() override {
    drain_output();
    log_.begin_task();
  }

 private:
  // False once there is no more for now.
  bool read_output() {
    std::array<char, 16 * kKiB> piece;
    const ssize_t bytes = ::read(output_.get(), piece.data(), piece.size());
    if (bytes > 0) show(log_.add({piece.data(), static_cast<std::size_t>(bytes)}));
    if (bytes == 0) watch_.reset();
    return bytes > 0;
  }

  // Reads more than a pipe holds, but does not keep up with a worker that prints for ever.
  void drain_output() {
    for (int pieces = 0; pieces < 64 && read_output(); ++pieces) {
    }
  }

  std::string reap() {
    if (pid_ == 0) return {};
    // A process that is exiting keeps its own status. One that is held up in a driver is left.
    ::kill(pid_, SIGKILL);
    int status = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
    while (::waitpid(pid_, &status, WNOHANG) == 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    pid_ = 0;
    drain_output();
    show(log_.finish());
    return describe_status(status);
  }

  pid_t pid_ = 0;
  host::FileDescriptor output_;
  std::optional<Watch> watch_;
  WorkerLog log_;
};

}  // namespace

std::string describe_status(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                       ::strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with code {}", WEXITSTATUS(status));
}

std::unique_ptr<WorkerProcess> spawn_worker(EventLoop& loop, host::FileDescriptor socket,
                                            const Variables& variables) {
  return std::make_unique<SpawnedWorker>(loop, socket, variables);
}

host::FileDescriptor become_worker(std::string_view descriptor) {
  const auto number = static_cast<int>(std::min<std::uint64_t>(parse_count(descriptor), 1U << 30U));
  if (::fcntl(number, F_SETFD, FD_CLOEXEC) != 0) {
    throw UsageError(fmt::format("{} is for perftest's own use", kWorkerFlag));
  }
  // If the supervisor is gone already, the socket says so.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_NAME, "perftest-worker");
  // UCX logs to standard output, and an abort would lose what is buffered.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  // The supervisor takes the end of the socket for the end of the process, so the first descriptor
  // stays open while exit handlers run.
  return host::FileDescriptor(::fcntl(number, F_DUPFD_CLOEXEC, 0));
}

std::string WorkerLog::add(std::string_view text) {
  std::string shown;
  for (const char character : text) {
    partial_line_ += character;
    if (character != '\n' && partial_line_.size() < kLongestLine) continue;
    const std::string line = std::exchange(partial_line_, {});
    if (is_shown(line)) shown += line;
  }
  return shown;
}

bool WorkerLog::is_shown(const std::string& line) {
  constexpr std::size_t kMostRepeats = 5;
  constexpr std::size_t kMostKinds = 1000;
  constexpr std::size_t kKeptLines = 3;
  constexpr std::size_t kKeptLength = 300;

  if (!limit_of_task_.empty()) return false;
  const std::string text = line.substr(0, std::min(line.find('\n'), kKeptLength));
  std::string kind = lowercase(text);
  std::erase_if(kind, [](unsigned char character) { return std::isxdigit(character) != 0; });
  const bool complains =
      text.find("ERROR") != std::string::npos || text.find("WARN") != std::string::npos;
  if (complains || text.starts_with("perftest: ")) {
    limit_of_task_ = host::name_exhausted_limit(text);
    if (!limit_of_task_.empty()) {
      last_lines_ = {printable(text)};
      return false;
    }
  }
  if (complains && (complaints_.size() < kMostKinds || complaints_.contains(kind)) &&
      ++complaints_[kind] > kMostRepeats) {
    ++left_out_;
    if (last_lines_.empty()) last_lines_.push_back(printable(text));
    return false;
  }
  if (!is_part_of_backtrace(text)) {
    if (last_lines_.size() == kKeptLines) {
      // A line that tells of a limit stays, since the errors that follow from it do not.
      const bool keeps_oldest = !host::name_exhausted_limit(last_lines_.front()).empty();
      last_lines_.erase(last_lines_.begin() + (keeps_oldest ? 1 : 0));
    }
    last_lines_.push_back(printable(text));
  }
  return true;
}

std::string WorkerLog::finish() {
  std::string shown = partial_line_.empty() ? "" : add("\n");
  if (left_out_ == 0) return shown;
  return shown + fmt::format("perftest: left out {} more such lines from the libraries\n",
                             std::exchange(left_out_, 0));
}

std::string WorkerLog::take_last_message() {
  is_limit_reported_ |= !limit_of_task_.empty();
  return join(std::exchange(last_lines_, {}), " | ");
}

void WorkerLog::begin_task() {
  if (!limit_of_task_.empty() && !is_limit_reported_) limit_of_earlier_task_ = limit_of_task_;
  limit_of_task_.clear();
  last_lines_.clear();
}

std::string WorkerLog::unreported_limit() const {
  const std::string& limit = limit_of_task_.empty() ? limit_of_earlier_task_ : limit_of_task_;
  if (limit.empty() || is_limit_reported_) return {};
  return fmt::format("perftest: warning: a library ran short: {}\n", limit);
}

}  // namespace perftest::control
