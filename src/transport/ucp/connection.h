// The host half of ucp: one context and region, and a worker and endpoint for each sender.
#pragma once

#include <vector>

#include "transport/connection.h"
#include "transport/ucp/context.h"
#include "transport/ucp/port.h"

namespace perftest::ucp {

class Connection : public transport::Connection {
 public:
  explicit Connection(const transport::Needs& needs);

  std::byte* memory() const override { return local_; }
  transport::Address address() const override;
  void connect(const transport::Address& peer) override;
  transport::Path path() const override;
  std::string error(std::uint32_t sender) const override;

  Port port(std::uint32_t sender);

 private:
  struct Channel {
    Worker worker;
    // Goes with its worker. Closing it first would wait for a peer that may be gone.
    ucp_ep_h endpoint = nullptr;
    RemoteKey key;
    ucs_status_t error = UCS_OK;
  };

  void allocate();

  transport::Needs needs_;
  Context context_;
  Memory region_;
  std::vector<Channel> channels_;
  std::byte* local_ = nullptr;
  std::uint64_t remote_ = 0;
  bool mapped_ = false;  // UCX reaches the peer's region with loads and stores
};

}  // namespace perftest::ucp
