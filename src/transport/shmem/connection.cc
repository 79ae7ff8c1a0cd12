#include "transport/shmem/connection.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/pages.h"
#include "transport/shmem/runtime.h"

namespace perftest::shmem {

Connection::Connection(const device::ConnectionConfig& config)
    : config_(config),
      progress_(*config.job, MPI_COMM_SELF, 0, config.senders),
      quiets_(config.senders) {
  // If both sides are threads of one rank, their regions lie one after the other.
  const std::uint64_t bytes = config.peer_is_thread
                                  ? config.local_bytes + config.remote_bytes
                                  : std::max(config.local_bytes, config.remote_bytes);
  local_ = remote_ = symmetric_memory(config.global, bytes);
  if (!config.peer_is_thread) return;
  if (config.role == Role::initiator) {
    remote_ += config.local_bytes;
  } else {
    local_ += config.remote_bytes;
  }
}

void Connection::connect(const device::Address& /*peer*/) {
  void* mapping = shmem_ptr(remote_, config_.peer_rank);
  mapped_ = mapping != nullptr;
  if (mapped_)
    host::prefault({static_cast<std::byte*>(mapping), config_.remote_bytes}, config_.note_progress);
}

Path Connection::path() const {
  return {.description = fmt::format("symmetric {}{}{}", config_.global ? "static data" : "heap",
                                     mapped_ ? ", shared memory" : "",
                                     config_.job->is_threaded() ? ", SHMEM_THREAD_MULTIPLE" : ""),
          .through_cache = mapped_,
          .hides_lanes = !mapped_};
}

Port Connection::port(std::uint32_t sender) {
  return {config_.job,
          local_,
          remote_,
          config_.peer_rank,
          config_.outstanding == 1,
          hides_progress(),
          &quiets_[sender].count,
          progress_.receive_of(sender)};
}

}  // namespace perftest::shmem
