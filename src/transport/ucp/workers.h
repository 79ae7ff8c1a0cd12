// A context, its UCX workers and their endpoints. These are the slow part of a connection to make.
// They hold nothing of any one row, and so can serve the next.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/ucp/context.h"
#include "transport/ucp/worker.h"

namespace perftest::ucp {

// Only the thread that made the context may use a UCX worker of mode `single`. Where other threads
// send, the nearest mode is `serialized`.
ThreadMode thread_mode_of(const device::ConnectionConfig& config);

struct Workers {
  struct Endpoint {
    ucp_worker_h worker = nullptr;
    // Destroyed with its UCX worker. Closing the endpoint first would wait for a peer that may be
    // gone.
    ucp_ep_h handle = nullptr;
    std::string peer_address{};
    ucs_status_t error = UCS_OK;
  };

  // Returns the previous row's Workers if features, options and CPUs are the same, else new ones.
  static std::shared_ptr<Workers> obtain(const device::ConnectionConfig& config,
                                         const Features& extra);

  void connect(std::uint32_t sender, const std::string& address, const Tuning& tuning);

  Context context;
  std::vector<Endpoint> endpoints;  // one for each sender
  // One UCX worker for each thread. A fence may wait inside UCX, and progresses only its own UCX
  // worker. With several to a thread, two ranks could then wait for each other.
  std::vector<Worker> workers;
};

}  // namespace perftest::ucp
