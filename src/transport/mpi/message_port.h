// Sends and receives, as a kernel::TwoSidedPort.
#pragma once

#include "transport/mpi/connection.h"

namespace perftest::mpi {

struct MessagePort : PortBase {
  using Message = kernel::Message;

  std::byte* local;
  // Each sender has two tags for each direction: one for its data, and the next for its tokens.
  int send_tag;
  int receive_tag;
  // In a ping-pong, a receive's handle is released only as the next receive is posted, so that the
  // answer leaves first.
  bool releases_late;

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    const auto [count, type] = extent_of(message.bytes);
    return translate((message.synchronous ? MPI_Issend : MPI_Isend)(
        local + message.local, count, type, peer, send_tag, communicator, next_handle(request)));
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    if (releases_late) PERF_TRY(test_handles(request));
    request.keeps_handle = releases_late;
    const auto [count, type] = extent_of(message.bytes);
    return translate(MPI_Irecv(local + message.local, count, type, peer, receive_tag, communicator,
                               next_handle(request)));
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    return translate(
        MPI_Isend(local, 0, MPI_BYTE, peer, send_tag + 1, communicator, next_handle(request)));
  }

  Status receive_token(const auto& /*group*/, Request& request) const {
    return translate(
        MPI_Irecv(local, 0, MPI_BYTE, peer, receive_tag + 1, communicator, next_handle(request)));
  }

  Status test(const auto& /*group*/, Request& request) const {
    if (!request.keeps_handle) return test_handles(request);
    int done = 0;
    PERF_TRY(translate(MPI_Request_get_status(*request.handles, &done, MPI_STATUS_IGNORE)));
    request.keeps_handle = done == 0;
    return done == 0 ? Status::pending : Status::ok;
  }

  // Every wait is for a request, and testing that lets the library work.
  static bool progress(const auto& /*group*/) { return false; }
};

}  // namespace perftest::mpi
