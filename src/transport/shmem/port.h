// OpenSHMEM's default context, as a kernel::OneSidedPort.
#pragma once

#include <mpi.h>
#include <shmem.h>

#include <array>
#include <bit>
#include <cstdint>

#include "control/job.h"
#include "kernel/cursor.h"
#include "kernel/port.h"
#include "transport/library_progress.h"

namespace perftest::shmem {

struct Port {
  using Status = kernel::Status;
  using Transfer = kernel::Transfer;

  // Only shmem_quiet() completes a non-blocking call, and it completes them all.
  static constexpr bool kRetiresInOrder = true;
  struct Request {
    std::uint64_t awaited_quiet = 0;
  };

  control::MpiJob* job;
  std::byte* local;
  std::byte* remote;  // the symmetric address of the peer's region
  int peer;
  bool blocks;            // use the blocking calls, since the window is one
  bool serves_peer;       // the peer's operations need this rank's library to make progress
  std::uint64_t* quiets;  // of this sender so far
  MPI_Request* idle_receive;

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    (blocks ? shmem_putmem : shmem_putmem_nbi)(remote + transfer.remote, local + transfer.local,
                                               transfer.bytes, peer);
    return posted(request);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    (blocks ? shmem_getmem : shmem_getmem_nbi)(local + transfer.local, remote + transfer.remote,
                                               transfer.bytes, peer);
    return posted(request);
  }

  Status put_flagged(const auto& /*group*/, Transfer transfer, Request& /*request*/) const {
    shmem_putmem(remote + transfer.remote, local + transfer.local, transfer.bytes, peer);
    return Status::ok;
  }

  Status signal(const auto& /*group*/, kernel::Count count, Request& /*request*/) const {
    shmem_ulong_p(word_at<unsigned long>(count.remote), count.value, peer);
    return Status::ok;
  }

  Status increment(const auto& /*group*/, kernel::Count count, Request& /*request*/,
                   bool /*closes*/) const {
    shmem_ulong_atomic_add(word_at<unsigned long>(count.remote), count.step, peer);
    return Status::ok;
  }

  // Atomics that fetch are blocking calls, whatever the window.
  template <Command kCommand>
  Status atomic(const auto& /*group*/, kernel::Atomic atomic, Request& /*request*/,
                bool /*closes*/) const {
    kernel::Operands& with = *atomic.operands;
    auto* wide = word_at<unsigned long>(atomic.remote);
    auto* narrow = word_at<unsigned>(atomic.remote);
    const bool is_wide = atomic.bytes == sizeof *wide;
    if constexpr (kCommand == Command::add) {
      is_wide ? shmem_ulong_atomic_add(wide, with.value.wide, peer)
              : shmem_uint_atomic_add(narrow, with.value.narrow, peer);
    } else if constexpr (kCommand == Command::fadd) {
      with.fetched.set(atomic.bytes,
                       is_wide ? shmem_ulong_atomic_fetch_add(wide, with.value.wide, peer)
                               : shmem_uint_atomic_fetch_add(narrow, with.value.narrow, peer));
    } else if constexpr (kCommand == Command::swap) {
      with.fetched.set(atomic.bytes, is_wide
                                         ? shmem_ulong_atomic_swap(wide, with.value.wide, peer)
                                         : shmem_uint_atomic_swap(narrow, with.value.narrow, peer));
    } else {
      with.fetched.set(
          atomic.bytes,
          is_wide ? shmem_ulong_atomic_compare_swap(wide, with.expected.wide, with.value.wide, peer)
                  : shmem_uint_atomic_compare_swap(narrow, with.expected.narrow, with.value.narrow,
                                                   peer));
    }
    return Status::ok;
  }

  static Status fence(const auto& /*group*/) {
    shmem_fence();
    return Status::ok;
  }

  Status flush(const auto& /*group*/, Request& /*request*/) const {
    quiet();
    return Status::ok;
  }

  Status test(const auto& /*group*/, Request& request) const {
    if (request.awaited_quiet > *quiets) quiet();
    return Status::ok;
  }

  // OpenSHMEM has no call for this, but Open MPI's shares its progress engine with MPI.
  bool progress(const auto& /*group*/) const {
    if (serves_peer) transport::LibraryProgress::poll(idle_receive);
    return false;
  }

  void attend() const { job->attend(); }

  static void wait_for_word(const std::uint64_t* word, std::uint64_t least) {
    shmem_uint64_wait_until(const_cast<std::uint64_t*>(word), SHMEM_CMP_GE, least);
  }

  // There is no wait for a single byte, so this one is for the aligned word that holds it.
  static void wait_for_tag(const std::uint8_t* byte, std::uint8_t tag) {
    const std::size_t place = reinterpret_cast<std::uintptr_t>(byte) % sizeof(std::uint32_t);
    auto* word = reinterpret_cast<std::uint32_t*>(const_cast<std::uint8_t*>(byte - place));
    const std::uint32_t seen = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    if ((std::bit_cast<std::array<std::uint8_t, sizeof seen>>(seen)[place] & kernel::kTagMask) !=
        tag) {
      shmem_uint32_wait_until(word, SHMEM_CMP_NE, seen);
    }
  }

 private:
  template <class Word>
  Word* word_at(std::uint64_t offset) const {
    return reinterpret_cast<Word*>(remote + offset);
  }

  Status posted(Request& request) const {
    if (!blocks) request.awaited_quiet = *quiets + 1;
    return Status::ok;
  }

  void quiet() const {
    ++*quiets;
    shmem_quiet();
  }
};

}  // namespace perftest::shmem
