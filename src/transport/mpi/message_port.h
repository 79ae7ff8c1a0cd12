// Sends and receives, as a kernel::TwoSidedPort.
#pragma once

#include "transport/mpi/pairing.h"

namespace perftest::mpi {

struct MessagePort : PortBase {
  using Message = kernel::Message;

  std::byte* local;
  // Each sender has two for each direction: that of its data, and the next for its tokens.
  int send_tag;
  int receive_tag;

  Status send(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    const auto [count, type] = extent_of(message.bytes);
    return translate((message.synchronous ? MPI_Issend : MPI_Isend)(
        local + message.local, count, type, peer, send_tag, pair, next_handle(request)));
  }

  Status receive(const auto& /*group*/, Message message, Request& request, bool /*closes*/) const {
    const auto [count, type] = extent_of(message.bytes);
    return translate(MPI_Irecv(local + message.local, count, type, peer, receive_tag, pair,
                               next_handle(request)));
  }

  Status send_token(const auto& /*group*/, Request& request) const {
    return translate(MPI_Isend(local, 0, MPI_BYTE, peer, send_tag + 1, pair, next_handle(request)));
  }

  Status receive_token(const auto& /*group*/, Request& request) const {
    return translate(
        MPI_Irecv(local, 0, MPI_BYTE, peer, receive_tag + 1, pair, next_handle(request)));
  }

  Status test(const auto& /*group*/, Request& request) const { return test_handles(request); }

  // Every wait is for a request, and testing that lets the library work.
  static bool progress(const auto& /*group*/) { return false; }
};

}  // namespace perftest::mpi
