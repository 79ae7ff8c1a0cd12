// What MPI's two connections share: the handles of their batches, and counts beyond an int.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "device/connection.h"
#include "kernel/port.h"

namespace perftest::mpi {

#if defined(OPEN_MPI)
inline constexpr int kOpenMpiVersion = OMPI_MAJOR_VERSION;
#else
inline constexpr int kOpenMpiVersion = 0;
#endif

// Throws "MPI cannot `action`" with the cause, unless the code is MPI_SUCCESS.
void require(int code, const std::string& action);

// Gives up on an operation without waiting for it. Does nothing if the handle is null.
inline void abandon(MPI_Request& handle) {
  if (handle == MPI_REQUEST_NULL) return;
  MPI_Cancel(&handle);
  MPI_Request_free(&handle);
}

// A number of bytes as MPI's calls take it.
struct Extent {
  int count;
  MPI_Datatype type;
};

// MPI's completions cover one operation each, so a batch keeps the handles of its own.
struct Request {
  MPI_Request* handles = nullptr;
  std::uint32_t posted = 0;
  std::uint32_t finished = 0;
  // Whether to keep the handle of the batch's one receive when that is first found complete.
  bool keeps_handle = false;
  bool owes_reply = false;         // to the sender, once the batch's receives are complete
  std::uint64_t signal_value = 0;  // the source of a signal, which must outlive the call
  // For one-sided operations without a handle: the flush that will complete them, and its kind.
  std::uint64_t awaited_flush = 0;
  bool must_arrive = false;
};

// The base of both ports.
struct PortBase {
  using Status = kernel::Status;
  using Request = mpi::Request;

  control::MpiJob* job;
  MPI_Comm communicator;
  int peer;
  int* error;
  MPI_Request* handles;  // `batch_handles` for each request
  std::uint64_t batch_handles;
  std::uint32_t requests;
  const std::map<std::uint64_t, MPI_Datatype>* long_types;

  Status attach(const auto& /*group*/, std::uint32_t /*sender*/, Request* first,
                bool /*fetches*/) const {
    for (std::uint32_t i = 0; i < requests; ++i) first[i].handles = handles + i * batch_handles;
    return Status::ok;
  }

  void attend() const { job->attend(); }

  Extent extent_of(std::uint64_t bytes) const {
    if (bytes <= INT_MAX) [[likely]] {
      return {static_cast<int>(bytes), MPI_BYTE};
    }
    return {1, long_types->at(bytes)};
  }

  static MPI_Request* next_handle(Request& request) { return request.handles + request.posted++; }

  Status translate(int code) const {
    if (code == MPI_SUCCESS) [[likely]] {
      return Status::ok;
    }
    *error = code;
    return Status::transport_error;
  }

  Status test_handles(Request& request) const {
    for (; request.finished < request.posted; ++request.finished) {
      int done = 0;
      PERF_TRY(translate(MPI_Test(request.handles + request.finished, &done, MPI_STATUS_IGNORE)));
      if (done == 0) return Status::pending;
    }
    request.posted = request.finished = 0;
    return Status::ok;
  }

  // Sets each complete handle among the sender's next kMost to null. Returns MPI's code.
  //
  // Open MPI's MPI_Test has a memory fence, and so costs as much as a small send. A stream
  // therefore tests the handles of later batches in the same call, and then finds most of them
  // released.
  template <std::ptrdiff_t kMost>
  [[gnu::noinline]] int release_complete(MPI_Request* first) const {
    // Left uninitialised, since this runs inside the timed loop.
    std::array<int, kMost> indices;
    std::array<MPI_Status, kMost> statuses;
    const std::ptrdiff_t count = std::min(handles + requests * batch_handles - first, kMost);
    int complete = 0;
    const int code =
        MPI_Testsome(static_cast<int>(count), first, &complete, indices.data(), statuses.data());
    return code == MPI_ERR_IN_STATUS ? first_error({statuses.begin(), statuses.begin() + complete})
                                     : code;
  }

  // Has `post` start a new operation in each of `count` batches of one operation, oldest first, and
  // sets `count` to the number replaced. It may stop up to kMost batches before one that is not
  // complete.
  template <std::ptrdiff_t kMost>
  Status replace_complete(Request* oldest, std::uint32_t& count, const auto& post) const {
    Request* request = oldest;
    for (Request* const end = oldest + count; request != end;) {
      std::ptrdiff_t batches = std::min(end - request, kMost);
      PERF_TRY(translate(release_leading<kMost>(request, batches)));
      if (batches == 0) break;
        // A processor mispredicts the end of a short loop around calls as long as MPI's.
#pragma GCC unroll 16
      for (std::ptrdiff_t i = 0; i < kMost; ++i) {
        if (i == batches) break;
        request[i].posted = 1;
        PERF_TRY(post(request[i].handles));
      }
      request += batches;
    }
    count = static_cast<std::uint32_t>(request - oldest);
    return Status::ok;
  }

  // Lowers `batches` to a number of batches, from `first` on, whose one handle has been released.
  // Returns MPI's code.
  template <std::ptrdiff_t kMost>
  int release_leading(const Request* first, std::ptrdiff_t& batches) const {
    const auto is_held = [](const Request& batch) { return *batch.handles != MPI_REQUEST_NULL; };
    // Handles that are released already need no call. Under --bidir the handles have gaps, so
    // kMost handles are not kMost batches.
    if (!is_held(*first) || batch_handles != 1) {
      const int code = is_held(*first) ? release_complete<kMost>(first->handles) : MPI_SUCCESS;
      batches = std::find_if(first, first + batches, is_held) - first;
      return code;
    }
    bool are_released = false;
    const int code = release_all<kMost>(first->handles, batches, are_released);
    if (!are_released) batches = 0;
    return code;
  }

  // Releases `count` handles, at most kMost, if all of them are complete. Returns MPI's code.
  // MPI_Testall is quicker than MPI_Testsome.
  template <std::ptrdiff_t kMost>
  static int release_all(MPI_Request* first, std::ptrdiff_t count, bool& are_released) {
    std::array<MPI_Status, kMost> statuses;
    int complete = 0;
    const int code = MPI_Testall(static_cast<int>(count), first, &complete, statuses.data());
    are_released = complete != 0;
    return code == MPI_ERR_IN_STATUS ? first_error({statuses.begin(), statuses.begin() + count})
                                     : code;
  }

  [[gnu::cold]] static int first_error(std::span<const MPI_Status> statuses) {
    const auto failed = std::ranges::find_if(statuses, [](const MPI_Status& status) {
      return status.MPI_ERROR != MPI_SUCCESS && status.MPI_ERROR != MPI_ERR_PENDING;
    });
    return failed == statuses.end() ? MPI_ERR_IN_STATUS : failed->MPI_ERROR;
  }

  // Testing the oldest batch first is what lets one call serve many.
  static constexpr bool kRetiresInOrder = true;
};

class ConnectionBase : public device::Connection {
 public:
  explicit ConnectionBase(const device::ConnectionConfig& config);
  ~ConnectionBase() override;

  std::string error(std::uint32_t sender) const override;

 protected:
  PortBase base_of(std::uint32_t sender, MPI_Comm communicator, int peer);
  const device::ConnectionConfig& config() const { return config_; }
  // Whether all operations of a sender's window share one completion, as under -O 1.
  bool window_is_one_batch() const { return config_.batch_messages == config_.outstanding; }
  std::vector<MPI_Request>& handles() { return handles_; }
  std::string describe(const std::string& calls) const;

 private:
  void add_long_type(std::uint64_t bytes);

  device::ConnectionConfig config_;
  std::vector<int> errors_;
  std::vector<MPI_Request> handles_;
  std::map<std::uint64_t, MPI_Datatype> long_types_;
};

}  // namespace perftest::mpi
