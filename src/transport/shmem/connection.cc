#include "transport/shmem/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/errors.h"
#include "core/units.h"
#include "host/pages.h"
#include "transport/shmem/runtime.h"

namespace perftest::shmem {
namespace {

// For --global: enough for a ping-pong of 64 MiB. Pages that no row touches cost nothing.
alignas(kPageBytes) std::array<std::byte, 132 * kMiB> symmetric_data;

}  // namespace

Connection::Connection(const backend::Needs& needs) : needs_(needs), quiets_(needs.senders) {
  const std::span<std::byte> memory = needs.global ? symmetric_data : needs.job->symmetric_heap;
  // Two threads of one rank lie one after the other.
  const std::uint64_t bytes = needs.peer_is_thread
                                  ? needs.local_bytes + needs.remote_bytes
                                  : std::max(needs.local_bytes, needs.remote_bytes);
  if (bytes > memory.size()) {
    const std::string advice =
        needs.global ? "leave --global out"
                     : fmt::format("raise SHMEM_SYMMETRIC_HEAP_SIZE to {}M, or unset it",
                                   heap_bytes_for(bytes) / kMiB);
    throw Unavailable(fmt::format("the buffers need {} of symmetric memory and {} is available; {}",
                                  format_rough_size(bytes), format_rough_size(memory.size()),
                                  advice));
  }
  local_ = remote_ = memory.data();
  if (!needs.peer_is_thread) return;
  if (needs.role == Role::initiator) {
    remote_ += needs.local_bytes;
  } else {
    local_ += needs.remote_bytes;
  }
}

void Connection::connect(const backend::Address& /*peer*/) {
  void* mapping = nullptr;
  {
    const auto library = enter();
    mapping = shmem_ptr(remote_, needs_.peer_rank);
  }
  mapped_ = mapping != nullptr;
  if (mapped_)
    host::prefault({static_cast<std::byte*>(mapping), needs_.remote_bytes}, needs_.keep_alive);
}

backend::Path Connection::path() const {
  return {fmt::format("symmetric {}{}{}", needs_.global ? "static data" : "heap",
                      mapped_ ? ", shared memory" : "",
                      needs_.job->is_threaded() ? ", SHMEM_THREAD_MULTIPLE" : ""),
          mapped_};
}

// Atomics may go through the peer's library even where its memory is mapped.
Port Connection::port(std::uint32_t sender) {
  return {needs_.job,
          local_,
          remote_,
          needs_.peer_rank,
          needs_.outstanding == 1,
          mapped_ && !needs_.counts,
          &quiets_[sender].count};
}

}  // namespace perftest::shmem
