#include "bootstrap/mpi.h"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <thread>

#include "core/errors.h"

namespace perftest::bootstrap {
namespace {

using std::chrono::steady_clock;

constexpr int kTag = 1;

void require(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw PeerLost(fmt::format("MPI reports: {}", text.data()));
}

// MPI's own waits spin, on a core that a sender may need. This one sleeps, for longer as it goes.
template <class Done>
bool sleep_until(Done done, std::chrono::nanoseconds patience) {
  constexpr std::chrono::nanoseconds kShortest = std::chrono::microseconds(20);
  constexpr std::chrono::nanoseconds kLongest = std::chrono::milliseconds(20);
  const auto start = steady_clock::now();
  while (!done()) {
    const std::chrono::nanoseconds waited = steady_clock::now() - start;
    if (waited >= patience) return false;
    std::this_thread::sleep_for(std::clamp(waited / 2, kShortest, kLongest));
  }
  return true;
}

class MpiBootstrap final : public Bootstrap {
 public:
  MpiBootstrap() {
    int provided = 0;
    if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) {
      throw std::runtime_error("cannot initialise MPI");
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiBootstrap() override {
    if (abandoned_) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(ExitCode::failure));
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int peer, std::string_view message, std::chrono::nanoseconds timeout) override {
    outgoing_ = message;
    require(MPI_Isend(outgoing_.data(), static_cast<int>(outgoing_.size()), MPI_BYTE, peer, kTag,
                      MPI_COMM_WORLD, &request_));
    finish(timeout, "it accepts no more data");
  }

  std::optional<std::string> receive(int peer, std::chrono::nanoseconds patience) override {
    MPI_Status status{};
    const auto probe = [&] {
      // A first probe may only move the message in, for a second one to find.
      int found = 0;
      for (int attempt = 0; attempt < 2 && found == 0; ++attempt) {
        require(MPI_Iprobe(peer, kTag, MPI_COMM_WORLD, &found, &status));
      }
      return found != 0;
    };
    if (!sleep_until(probe, patience)) return std::nullopt;

    int bytes = 0;
    require(MPI_Get_count(&status, MPI_BYTE, &bytes));
    incoming_.resize(static_cast<std::size_t>(bytes));
    require(MPI_Irecv(incoming_.data(), bytes, MPI_BYTE, peer, kTag, MPI_COMM_WORLD, &request_));
    finish(last_timeout_, "it stopped in the middle of a message");
    return incoming_;
  }

  void abandon() override { abandoned_ = true; }

 private:
  void finish(std::chrono::nanoseconds timeout, const char* complaint) {
    last_timeout_ = timeout;
    const auto test = [&] {
      int done = 0;
      require(MPI_Test(&request_, &done, MPI_STATUS_IGNORE));
      return done != 0;
    };
    if (!sleep_until(test, timeout)) throw PeerLost(complaint);
  }

  int rank_ = 0;
  int size_ = 0;
  bool abandoned_ = false;
  std::chrono::nanoseconds last_timeout_ = std::chrono::seconds(30);
  // Members, since an operation that is given up on still refers to them.
  MPI_Request request_ = MPI_REQUEST_NULL;
  std::string outgoing_;
  std::string incoming_;
};

}  // namespace

std::unique_ptr<Bootstrap> join_mpi_job(const Launcher& launcher) {
  auto job = std::make_unique<MpiBootstrap>();
  if (job->size() != launcher.size.value_or(job->size()) || job->rank() != launcher.rank) {
    throw std::runtime_error(fmt::format(
        "the launcher started several ranks, but {} sees {}; use the mpirun of the MPI that "
        "perftest was built with, or srun --mpi=pmix",
        mpi_version(), job->size()));
  }
  return job;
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
