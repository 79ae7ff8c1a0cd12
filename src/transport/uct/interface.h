// One of UCT's transports on one device, opened, with memory that it can use.
#pragma once

#include <uct/api/uct.h>

#include <memory>
#include <string>
#include <vector>

#include "device/connection.h"
#include "transport/ucp/library.h"

namespace perftest::uct {

using ucp::Owned;

// A transport and a device, and the memory domain that has them.
struct Resource {
  uct_component_h component;
  std::shared_ptr<uct_md> domain;
  std::string transport;
  std::string device;

  std::string name() const { return transport + "/" + device; }
};

// The transports and devices that -x and -d allow, the likeliest first. Throws Unavailable if there
// is none, or if only the user can choose among them.
std::vector<Resource> find_resources(const device::ConnectionConfig& config);

// A UCX worker with one interface, for one thread.
class Interface {
 public:
  Interface(const Resource& resource, const Tuning& tuning);

  uct_worker_h worker() const { return worker_.get(); }
  uct_iface_h handle() const { return interface_.get(); }
  uct_ep_h endpoint() const { return endpoint_.get(); }
  const uct_iface_attr_t& attributes() const { return attributes_; }

  // The addresses of the device, the interface and the endpoint.
  static constexpr std::size_t kAddressParts = 3;
  void append_address(device::Address& address) const;
  // Throws Unavailable if the peer is out of this transport's reach.
  void connect(const std::string* peer);

 private:
  std::string name_;
  Owned<ucs_async_context_t, ucs_async_context_destroy> async_;
  Owned<uct_worker, uct_worker_destroy> worker_;
  Owned<uct_iface, uct_iface_close> interface_;
  Owned<uct_ep, uct_ep_destroy> endpoint_;
  uct_iface_attr_t attributes_{};
};

}  // namespace perftest::uct
