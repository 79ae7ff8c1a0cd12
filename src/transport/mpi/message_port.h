// Sends and receives, as a kernel::TwoSidedPort.
#pragma once

#include <utility>

#include "transport/mpi/connection.h"

namespace perftest::mpi {

struct MessagePort : PortBase {
  using Message = kernel::Message;

  static constexpr bool kHasLoops = true;

  std::byte* local;
  // Each sender has two tags for each direction: one for its data, and the next for its tokens.
  int send_tag;
  int receive_tag;
  // In a ping-pong, a receive's handle is released only as the next receive is posted, so that the
  // answer leaves first.
  bool releases_late;
  // In a ping-pong, a receive is awaited with MPI_Wait, which nothing can interrupt.
  bool blocks;
  // The receiver answers each batch with a token, and the sender's batch is complete only then.
  bool confirms_batches;
  bool is_paced_stream;

  Status send(const auto& /*group*/, Message message, Request& request, bool closes) const {
    std::byte* const data = local + message.local;
    const Extent extent = extent_of(message.bytes);
    MPI_Request* const handle = next_handle(request);
    PERF_TRY(message.synchronous ? post<kernel::Call::synchronous_send>(data, extent, handle)
                                 : post<kernel::Call::send>(data, extent, handle));
    return closes && confirms_batches ? expect_token(request) : Status::ok;
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool closes) const {
    if (releases_late) PERF_TRY(test_handles(request));
    request.keeps_handle = releases_late;
    request.owes_reply = closes && confirms_batches;
    return post<kernel::Call::receive>(local + message.local, extent_of(message.bytes),
                                       next_handle(request));
  }

  template <kernel::Call kCall>
  [[gnu::noinline]] Status extend_batch(const kernel::TransferRun& messages, Request& request,
                                        std::uint32_t count, bool closes) const {
    const Extent extent = extent_of(messages.first.bytes);
    std::byte* data = local + messages.first.local;
    for (; count > 0; --count, data += messages.stride) {
      PERF_TRY(post<kCall>(data, extent, next_handle(request)));
    }
    if constexpr (kCall == kernel::Call::receive) {
      request.owes_reply = closes && confirms_batches;
      return Status::ok;
    } else {
      return closes && confirms_batches ? expect_token(request) : Status::ok;
    }
  }

  // A window of several batches never has `confirms_batches`.
  template <kernel::Call kCall>
  [[gnu::noinline]] Status replace_batches(const kernel::TransferRun& messages, Request* oldest,
                                           std::uint32_t& count) const {
    const Extent extent = extent_of(messages.first.bytes);
    std::byte* data = local + messages.first.local;
    return replace_complete<kTestedTogether>(oldest, count, [&](MPI_Request* handle) {
      return post<kCall>(std::exchange(data, data + messages.stride), extent, handle);
    });
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    return translate(
        MPI_Isend(local, 0, MPI_BYTE, peer, send_tag + 1, communicator, next_handle(request)));
  }

  Status receive_token(const auto& /*group*/, Request& request) const {
    return expect_token(request);
  }

  Status test(const auto& group, Request& request) const {
    if (releases_late) return test_in_ping_pong(request);
    PERF_TRY(test_in_stream(request));
    if (!request.owes_reply) [[likely]] {
      return Status::ok;
    }
    request.owes_reply = false;
    PERF_TRY(send_token(group, request));
    return test_handles(request);
  }

  // Testing a request lets the library work. Only a paced stream waits for anything else while it
  // has requests in flight.
  bool progress(const auto& /*group*/) const {
    int found = 0;
    if (is_paced_stream) MPI_Iprobe(peer, receive_tag, communicator, &found, MPI_STATUS_IGNORE);
    return false;
  }

 private:
  // Enough to make the test's fence negligible. Each poll also walks the handles that are not
  // complete.
  static constexpr std::ptrdiff_t kTestedTogether = 16;

  template <kernel::Call kCall>
  Status post(std::byte* data, Extent extent, MPI_Request* handle) const {
    const auto [count, type] = extent;
    if constexpr (kCall == kernel::Call::receive) {
      return translate(MPI_Irecv(data, count, type, peer, receive_tag, communicator, handle));
    } else {
      static_assert(kCall == kernel::Call::send || kCall == kernel::Call::synchronous_send);
      return translate((kCall == kernel::Call::send ? MPI_Isend : MPI_Issend)(
          data, count, type, peer, send_tag, communicator, handle));
    }
  }

  // Makes the request wait for a token of the peer's as well.
  Status expect_token(Request& request) const {
    return translate(
        MPI_Irecv(local, 0, MPI_BYTE, peer, receive_tag + 1, communicator, next_handle(request)));
  }

  // Going in order releases a long batch's early handles while its late ones are on their way.
  Status test_in_stream(Request& request) const {
    while (request.posted - request.finished >= kTestedTogether) {
      bool are_released = false;
      PERF_TRY(translate(release_all<kTestedTogether>(request.handles + request.finished,
                                                      kTestedTogether, are_released)));
      if (!are_released) return Status::pending;
      request.finished += kTestedTogether;
    }
    for (; request.finished < request.posted; ++request.finished) {
      MPI_Request* const handle = request.handles + request.finished;
      if (*handle == MPI_REQUEST_NULL) continue;
      PERF_TRY(translate(release_complete<kTestedTogether>(handle)));
      if (*handle != MPI_REQUEST_NULL) return Status::pending;
    }
    request.posted = request.finished = 0;
    return Status::ok;
  }

  Status test_in_ping_pong(Request& request) const {
    if (!request.keeps_handle) return test_handles(request);
    if (blocks) {
      request.keeps_handle = false;
      request.posted = 0;
      return translate(MPI_Wait(request.handles, MPI_STATUS_IGNORE));
    }
    int done = 0;
    PERF_TRY(translate(MPI_Request_get_status(*request.handles, &done, MPI_STATUS_IGNORE)));
    request.keeps_handle = done == 0;
    return done == 0 ? Status::pending : Status::ok;
  }
};

}  // namespace perftest::mpi
