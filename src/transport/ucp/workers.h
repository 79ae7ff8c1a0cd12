// A context, its workers and their endpoints: the slow part of a connection, which holds nothing of
// any one row and so can serve the next.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/ucp/context.h"
#include "transport/ucp/worker.h"

namespace perftest::ucp {

// UCX lets only the thread that made the context use a worker of mode `single`. Where other threads
// send, the nearest mode is `serialized`.
ThreadMode thread_mode_of(const device::ConnectionConfig& config);

struct Workers {
  struct Endpoint {
    ucp_worker_h worker = nullptr;
    // Goes with its worker. Closing it first would wait for a peer that may be gone.
    ucp_ep_h handle = nullptr;
    std::string peer_address{};
    ucs_status_t error = UCS_OK;
  };

  // The previous row's if that was made for the same features, options and CPUs; else a new one.
  static std::shared_ptr<Workers> obtain(const device::ConnectionConfig& config,
                                         const Features& extra);

  void connect(std::uint32_t sender, const std::string& address, bool handles_errors);

  Context context;
  std::vector<Endpoint> endpoints;  // one for each sender
  // One for each thread. A fence may wait inside UCX, progressing only its own worker; with several
  // to a thread, two ranks could then wait for each other.
  std::vector<Worker> workers;
};

}  // namespace perftest::ucp
