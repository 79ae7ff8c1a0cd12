#include "bootstrap/mpi.h"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <thread>
#include <utility>

#include "core/errors.h"
#include "core/units.h"
#include "host/watchdog.h"

namespace perftest::bootstrap {
namespace {

using std::chrono::steady_clock;

// At any level above the lowest, Open MPI takes locks that add a third to its latency. It ties
// nothing to a thread, so threads that take turns need no more.
#if defined(OPEN_MPI)
constexpr int kOneAtATime = MPI_THREAD_SINGLE;
#else
constexpr int kOneAtATime = MPI_THREAD_SERIALIZED;
#endif

class MpiBootstrap final : public MpiJob {
 public:
  MpiBootstrap(bool threaded, std::chrono::nanoseconds patience) : patience_(patience) {
    int provided = 0;
    if (MPI_Init_thread(nullptr, nullptr, threaded ? MPI_THREAD_MULTIPLE : kOneAtATime,
                        &provided) != MPI_SUCCESS) {
      throw std::runtime_error("cannot initialise MPI");
    }
    threaded_ = provided == MPI_THREAD_MULTIPLE;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiBootstrap() override {
    if (abandoned_) {
      const host::Watchdog watchdog(std::chrono::milliseconds(500), "");
      MPI_Abort(MPI_COMM_WORLD, static_cast<int>(ExitCode::failure));
    }
    const host::Watchdog watchdog(
        patience_,
        fmt::format("rank {} lost a peer in teardown: MPI did not end within {} (--timeout)", rank_,
                    format_time(patience_)));
    for (attend(); !sending_.empty() && failure_.empty(); attend()) std::this_thread::yield();
    if (finalise) {
      finalise();
    } else {
      MPI_Finalize();
    }
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool is_threaded() const override { return threaded_; }
  Claim claim() override { return Claim(library_); }
  void abandon() override { abandoned_ = true; }

  int take_tags(int count) override {
    const Claim library = claim();
    const int* highest = nullptr;
    int known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&highest), &known);
    if (last_tag_ > (known != 0 ? *highest : kLeastHighestTag) - count) last_tag_ = kLastOwnTag;
    return std::exchange(last_tag_, last_tag_ + count) + 1;
  }

  void send(int peer, std::string_view message, std::chrono::nanoseconds /*timeout*/) override {
    {
      const std::lock_guard lock(queues_);
      outbox_.push_back({peer, std::string(message)});
    }
    attend();
  }

  // MPI's own waits spin, on a core that a sender may need. This one sleeps, for longer as it goes.
  std::optional<std::string> receive(int peer, std::chrono::nanoseconds patience) override {
    constexpr std::chrono::nanoseconds kShortest = std::chrono::microseconds(20);
    constexpr std::chrono::nanoseconds kLongest = std::chrono::milliseconds(20);
    for (const auto start = steady_clock::now();;) {
      attend();
      std::unique_lock lock(queues_);
      if (std::deque<std::string>& inbox = inboxes_[peer]; !inbox.empty()) {
        std::string message = std::move(inbox.front());
        inbox.pop_front();
        return message;
      }
      if (!failure_.empty()) throw PeerLost("MPI reports: " + failure_);
      const std::chrono::nanoseconds waited = steady_clock::now() - start;
      if (waited >= patience) return std::nullopt;
      arrived_.wait_for(lock, std::clamp(waited / 4, kShortest, kLongest));
    }
  }

  void attend() override {
    const Claim library(library_, std::try_to_lock);
    if (!library) return;
    const std::lock_guard lock(queues_);
    for (Letter& letter : outbox_) {
      succeeded(MPI_Isend(letter.text.data(), static_cast<int>(letter.text.size()), MPI_BYTE,
                          letter.peer, kTag, MPI_COMM_WORLD, &letter.request));
    }
    sending_.splice(sending_.end(), outbox_);
    sending_.remove_if([this](Letter& letter) { return finished(letter); });
    start_receiving();
    deliver();
  }

 private:
  static constexpr int kTag = 1;
  static constexpr int kLastOwnTag = 15;  // up to here they are for set-up
  static constexpr int kLeastHighestTag = 32767;

  // Kept in lists, since MPI refers to each until it has finished.
  struct Letter {
    int peer;
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  bool succeeded(int code) {
    if (code != MPI_SUCCESS && failure_.empty()) failure_ = describe_mpi_error(code);
    return code == MPI_SUCCESS;
  }

  bool finished(Letter& letter) {
    int done = 0;
    return succeeded(MPI_Test(&letter.request, &done, MPI_STATUS_IGNORE)) && done != 0;
  }

  void start_receiving() {
    // A first probe may only move a message in, for a second one to find.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      int bytes = 0;
      MPI_Status status{};
      if (!succeeded(MPI_Iprobe(MPI_ANY_SOURCE, kTag, MPI_COMM_WORLD, &found, &status))) return;
      if (found == 0) {
        ++misses;
        continue;
      }
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      std::list<Letter>& letters = receiving_[status.MPI_SOURCE];
      letters.push_back({status.MPI_SOURCE, std::string(static_cast<std::size_t>(bytes), '\0')});
      if (!succeeded(MPI_Irecv(letters.back().text.data(), bytes, MPI_BYTE, status.MPI_SOURCE, kTag,
                               MPI_COMM_WORLD, &letters.back().request))) {
        return;
      }
    }
  }

  void deliver() {
    for (auto& [peer, letters] : receiving_) {
      for (; !letters.empty() && finished(letters.front()); letters.pop_front()) {
        inboxes_[peer].push_back(std::move(letters.front().text));
        arrived_.notify_all();
      }
    }
    std::erase_if(receiving_, [](const auto& entry) { return entry.second.empty(); });
  }

  std::chrono::nanoseconds patience_;
  int rank_ = 0;
  int size_ = 0;
  bool threaded_ = false;
  bool abandoned_ = false;
  int last_tag_ = kLastOwnTag;
  std::recursive_mutex library_;
  std::list<Letter> sending_;
  std::map<int, std::list<Letter>> receiving_;

  std::mutex queues_;
  std::condition_variable arrived_;
  std::list<Letter> outbox_;
  std::map<int, std::deque<std::string>> inboxes_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<MpiJob> join_mpi_job(const Launcher& launcher, bool threaded,
                                     std::chrono::nanoseconds patience) {
  auto job = std::make_unique<MpiBootstrap>(threaded, patience);
  if (job->size() != launcher.size.value_or(job->size()) || job->rank() != launcher.rank) {
    throw std::runtime_error(fmt::format(
        "the launcher started several ranks, but {} sees {}; use the mpirun of the MPI that "
        "perftest was built with, or srun --mpi=pmix",
        mpi_version(), job->size()));
  }
  return job;
}

std::uint64_t share_from_first_rank(std::uint64_t value) {
  const int code = MPI_Bcast(&value, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (code != MPI_SUCCESS) throw std::runtime_error("MPI reports: " + describe_mpi_error(code));
  return value;
}

std::string describe_mpi_error(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  return text.data();
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string version = text.data();
  std::replace(version.begin(), version.end(), '\t', ' ');
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace perftest::bootstrap
