// The host half of ucp: one context and region, and an endpoint for each sender.
#pragma once

#include <optional>
#include <vector>

#include "transport/connection.h"
#include "transport/ucp/context.h"
#include "transport/ucp/port.h"
#include "transport/ucp/region.h"

namespace perftest::ucp {

class Connection : public transport::Connection {
 public:
  explicit Connection(const transport::Needs& needs, const Features& features = {});

  std::byte* memory() const override { return data_.start(); }
  std::byte* signals() const override { return signal_region().start(); }
  transport::Address address() const override;
  void connect(const transport::Address& peer) override;
  transport::Path path() const override;
  std::string error(std::uint32_t sender) const override;

  Port port(std::uint32_t sender);

 protected:
  const transport::Needs& needs() const { return needs_; }
  ucp_mem_h memory_handle() const { return data_.handle(); }
  // The transports and devices of the first endpoint.
  std::string lanes() const;

 private:
  struct Channel {
    ucp_worker_h worker = nullptr;
    // Goes with its worker. Closing it first would wait for a peer that may be gone.
    ucp_ep_h endpoint = nullptr;
    RemoteKey data_key;
    RemoteKey signal_key;  // if the peer has a region for them
    ucs_status_t error = UCS_OK;
  };

  const Region& signal_region() const { return signals_ ? *signals_ : data_; }
  void prefault_if_mapped(std::uint32_t sender);

  transport::Needs needs_;
  Context context_;
  Region data_;
  std::optional<Region> signals_;  // for host threads whose data is in a GPU
  // One for each thread. A fence may wait inside UCX, progressing only its own worker; with several
  // to a thread, two ranks could then wait for each other.
  std::vector<Worker> workers_;
  std::vector<Channel> channels_;
  std::uint64_t remote_data_ = 0;
  std::uint64_t remote_signals_ = 0;
  bool mapped_ = false;  // UCX reaches the peer's region with loads and stores
};

}  // namespace perftest::ucp
