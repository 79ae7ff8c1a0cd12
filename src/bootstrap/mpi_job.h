// What the transports that call MPI or OpenSHMEM need of the bootstrap that started it.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <span>

#include "bootstrap/bootstrap.h"

namespace perftest::bootstrap {

// MPI_THREAD_MULTIPLE slows every call, so unless several senders need it, one thread at a time has
// the library. send() and receive() then only use queues, and whoever has it moves their messages.
class MpiJob : public Bootstrap {
 public:
  using Claim = std::unique_lock<std::recursive_mutex>;

  virtual bool is_threaded() const = 0;

  // The library, for this thread alone.
  virtual Claim claim() = 0;
  // The right to call it.
  Claim enter() { return is_threaded() ? Claim() : claim(); }

  // Moves set-up messages, unless another thread has the library.
  virtual void attend() = 0;

  // The first of `count` tags in MPI_COMM_WORLD that this rank has not received on before, or not
  // since it ran through all that MPI has.
  virtual int take_tags(int count) = 0;

  // Set if OpenSHMEM was started. Ending that ends MPI too.
  std::function<void()> finalise;
  std::span<std::byte> symmetric_heap;
};

}  // namespace perftest::bootstrap
