// Puts, gets and atomics on a window that all ranks have locked, as a kernel::OneSidedPort.
#pragma once

#include "transport/library_progress.h"
#include "transport/mpi/connection.h"

namespace perftest::mpi {

// What ends a batch of puts or gets. A flush covers all that was posted before it, so only requests
// let a window of several batches slide. They cost more than a small operation does.
enum class Completion : std::uint8_t {
  requests,     // one for each operation
  local_flush,  // the sources may be reused, and fetched data is here
  flush,        // the data is in the peer's memory
};

struct WindowPort : PortBase {
  using Transfer = kernel::Transfer;

  static constexpr bool kHasLoops = true;
  static constexpr bool kWaitsForTransfers = true;

  // The signal words have a window of their own if either region is in a GPU, where a host thread
  // could not poll them.
  MPI_Win window;
  MPI_Win signal_window;
  MPI_Win own_signal_window;  // the same, unless the peer is a thread of this rank
  std::byte* local;
  // Where the peer's region starts in its part of each window.
  MPI_Aint remote;
  MPI_Aint remote_signals;
  std::uint64_t* flushes;  // of this sender so far
  MPI_Request* idle_receive;
  Completion completion;

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool closes) const {
    return post<kernel::Call::put>(transfer, request, closes);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool closes) const {
    return post<kernel::Call::get>(transfer, request, closes);
  }

  template <kernel::Call kCall>
  Status transfer_and_wait(Transfer transfer) const {
    PERF_TRY(translate(arguments_of<kCall>({transfer, 0}).post_next()));
    return flush_now(kCall == kernel::Call::put);
  }

  template <kernel::Call kCall>
  [[gnu::noinline]] Status extend_batch(const kernel::TransferRun& transfers, Request& request,
                                        std::uint32_t count, bool closes) const {
    RunArguments<kCall> run = arguments_of<kCall>(transfers);
    if (completion == Completion::requests) {
      for (; count > 0; --count) PERF_TRY(translate(run.post_next(next_handle(request))));
    } else {
      if (closes) close_with_flush<kCall>(request);
      for (; count > 0; --count) PERF_TRY(translate(run.post_next()));
    }
    return Status::ok;
  }

  // A window of several batches always has Completion::requests.
  template <kernel::Call kCall>
  [[gnu::noinline]] Status replace_batches(const kernel::TransferRun& transfers, Request* oldest,
                                           std::uint32_t& count) const {
    RunArguments<kCall> run = arguments_of<kCall>(transfers);
    return replace_complete<kTestedTogether>(
        oldest, count, [&](MPI_Request* handle) { return translate(run.post_next(handle)); });
  }

  // MPI may hold back any operation until a flush, so whatever the peer waits for ends in one.
  Status put_flagged(const auto& /*group*/, Transfer transfer, Request& request) const {
    await_flush(request, true);
    return translate(arguments_of<kernel::Call::put>({transfer, 0}).post_next());
  }

  Status signal(const auto& /*group*/, kernel::Count count, Request& request) const {
    request.signal_value = count.value;
    PERF_TRY(translate(MPI_Put(&request.signal_value, 1, MPI_UINT64_T, peer,
                               signal_at(count.remote), 1, MPI_UINT64_T, signal_window)));
    return signal_window == window ? flush_now(true) : flush_signals();
  }

  Status increment(const auto& /*group*/, kernel::Count count, Request& request,
                   bool /*closes*/) const {
    static constexpr std::uint64_t kOne = 1;
    PERF_TRY(translate(MPI_Accumulate(&kOne, 1, MPI_UINT64_T, peer, signal_at(count.remote), 1,
                                      MPI_UINT64_T, MPI_SUM, signal_window)));
    if (signal_window != window) return flush_signals();
    await_flush(request, true);
    return Status::ok;
  }

  template <Command kCommand>
  Status atomic(const auto& /*group*/, kernel::Atomic atomic, Request& request,
                bool /*closes*/) const {
    MPI_Datatype type = atomic.bytes == 4 ? MPI_UINT32_T : MPI_UINT64_T;
    kernel::Operands& with = *atomic.operands;
    const MPI_Aint word = at(atomic.remote);
    await_flush(request, kCommand == Command::add);
    if constexpr (kCommand == Command::add) {
      return translate(MPI_Accumulate(&with.value, 1, type, peer, word, 1, type, MPI_SUM, window));
    } else if constexpr (kCommand == Command::cswap) {
      return translate(MPI_Compare_and_swap(&with.value, &with.expected, &with.fetched, type, peer,
                                            word, window));
    } else {
      return translate(MPI_Fetch_and_op(&with.value, &with.fetched, type, peer, word,
                                        kCommand == Command::fadd ? MPI_SUM : MPI_REPLACE, window));
    }
  }

  Status fence(const auto& /*group*/) const { return flush_now(true); }

  Status flush(const auto& /*group*/, Request& /*request*/) const {
    return completion == Completion::flush ? Status::ok : flush_now(true);
  }

  Status test(const auto& /*group*/, Request& request) const {
    if (request.awaited_flush > *flushes) PERF_TRY(flush_now(request.must_arrive));
    return test_handles(request);
  }

  void answer() const { transport::LibraryProgress::poll(idle_receive); }

  // MPI_Win_sync makes the peer's writes visible.
  bool progress(const auto& /*group*/) const {
    answer();
    MPI_Win_sync(own_signal_window);
    return false;
  }

 private:
  // Open MPI's `osc rdma` takes each request from malloc. A thread's cache in glibc holds seven
  // free blocks of one size, and releasing more at once takes malloc's slower path.
  static constexpr std::ptrdiff_t kTestedTogether = 7;

  // The arguments of a run of puts or gets. Each call returns MPI's code.
  template <kernel::Call kCall>
  struct RunArguments {
    static_assert(kCall == kernel::Call::put || kCall == kernel::Call::get);

    std::byte* here;
    MPI_Aint there;
    MPI_Aint stride;
    Extent extent;
    int peer;
    MPI_Win window;

    int post_next(MPI_Request* handle) {
      const auto [count, type] = extent;
      return advance(kCall == kernel::Call::put
                         ? MPI_Rput(here, count, type, peer, there, count, type, window, handle)
                         : MPI_Rget(here, count, type, peer, there, count, type, window, handle));
    }

    int post_next() {
      const auto [count, type] = extent;
      return advance(kCall == kernel::Call::put
                         ? MPI_Put(here, count, type, peer, there, count, type, window)
                         : MPI_Get(here, count, type, peer, there, count, type, window));
    }

    int advance(int code) {
      here += stride;
      there += stride;
      return code;
    }
  };

  template <kernel::Call kCall>
  RunArguments<kCall> arguments_of(const kernel::TransferRun& transfers) const {
    return {local + transfers.first.local,
            at(transfers.first.remote),
            static_cast<MPI_Aint>(transfers.stride),
            extent_of(transfers.first.bytes),
            peer,
            window};
  }

  template <kernel::Call kCall>
  Status post(Transfer transfer, Request& request, bool closes) const {
    RunArguments<kCall> run = arguments_of<kCall>({transfer, 0});
    if (completion == Completion::requests) return translate(run.post_next(next_handle(request)));
    if (closes) close_with_flush<kCall>(request);
    return translate(run.post_next());
  }

  // A local flush is enough for a get, whose data is then here.
  template <kernel::Call kCall>
  void close_with_flush(Request& request) const {
    await_flush(request, kCall == kernel::Call::put && completion == Completion::flush);
  }

  MPI_Aint at(std::uint64_t offset) const { return remote + static_cast<MPI_Aint>(offset); }

  MPI_Aint signal_at(std::uint64_t offset) const {
    return remote_signals + static_cast<MPI_Aint>(offset);
  }

  Status flush_signals() const { return translate(MPI_Win_flush(peer, signal_window)); }

  void await_flush(Request& request, bool must_arrive) const {
    request.awaited_flush = *flushes + 1;
    request.must_arrive = must_arrive;
  }

  Status flush_now(bool must_arrive) const {
    ++*flushes;
    return translate(must_arrive ? MPI_Win_flush(peer, window) : MPI_Win_flush_local(peer, window));
  }
};

}  // namespace perftest::mpi
