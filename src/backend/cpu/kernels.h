// The kernels over one transport's port, as the cpu engine calls them.
#pragma once

#include <cstdint>
#include <memory>

#include "backend/engine.h"
#include "kernel/job.h"
#include "transport/connection.h"

namespace perftest::cpu {

class Kernels {
 public:
  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  virtual transport::Connection& connection() = 0;

  // Runs one sender's part in one stretch on the calling thread.
  virtual kernel::Status run(std::uint32_t sender, Level level, Command command,
                             const kernel::Job& job) = 0;

  // Lets the transport work for one sender. True if anything moved.
  virtual bool progress(std::uint32_t sender) = 0;
};

std::unique_ptr<backend::Engine> make_engine_over(const backend::Assignment& assignment,
                                                  std::unique_ptr<Kernels> kernels);

}  // namespace perftest::cpu
