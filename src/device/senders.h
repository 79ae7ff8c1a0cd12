// A backend's half of a measurement: the senders of one rank, over one transport's connection.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/spec.h"
#include "core/units.h"
#include "device/connection.h"
#include "device/layout.h"
#include "kernel/job.h"

namespace perftest::device {

// All that senders are made from. The spec, layout and runtime outlive the senders.
struct Assignment {
  const Spec& spec;
  const Layout& layout;
  Role role;
  gpu::Runtime* runtime;  // of config.device
  ConnectionConfig config;
  bool shares_gpu_with_peer_thread;  // the kernels of both ranks must then be resident together
};

// What the senders' two clocks count (see kernel::Group).
struct Clocks {
  Seconds tick;
  Seconds wall_tick;
  Seconds wall_step{};  // the least by which the wall clock moves, if that is more than a tick
  bool are_on_gpu = false;
};

class Senders {
 public:
  Senders() = default;
  Senders(const Senders&) = delete;
  Senders& operator=(const Senders&) = delete;
  virtual ~Senders() = default;

  virtual Connection& connection() = 0;
  virtual Clocks clocks() const = 0;

  // Host and senders share these while a kernel runs.
  virtual std::span<kernel::Report> reports() = 0;
  virtual std::uint64_t* stop_word() = 0;
  virtual kernel::TimeMarks* marks() = 0;

  // Clears the samples and the count of arrivals.
  virtual void reset() = 0;
  virtual std::vector<kernel::Histogram> histograms() = 0;

  // Each of the backend's host threads calls this once for a stretch. The backend fills in the
  // job's pointers to its own memory. Returns when that thread's senders have ended, well or badly.
  virtual void run(std::uint32_t thread, kernel::Job job) = 0;

  // Lets the transport work for that thread's senders after they have ended. Returns true as soon
  // as anything has moved, or false after `polls` polls.
  virtual bool progress(std::uint32_t /*thread*/, std::uint32_t /*polls*/) { return false; }
};

}  // namespace perftest::device
