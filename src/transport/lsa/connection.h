// The host half of lsa between CPUs: each rank maps the other's region.
#pragma once

#include <optional>
#include <vector>

#include "device/connection.h"
#include "host/pages.h"
#include "host/shared_memory.h"
#include "transport/lsa/copy.h"
#include "transport/lsa/port.h"

namespace perftest::lsa {

class Connection : public device::Connection {
 public:
  static constexpr Commands kCommands = kOneSided;

  explicit Connection(const device::ConnectionConfig& config);

  std::byte* memory() const override { return own_ ? own_->data() : signals(); }
  std::byte* signals() const override { return shared_.bytes().data(); }
  device::Address address() const override { return {shared_.handle()}; }
  void connect(const device::Address& peer) override;
  std::uint32_t routines() const override { return static_cast<std::uint32_t>(candidates_.size()); }
  void use_routine(std::uint32_t routine) override;
  Path path() const override;

  Port port(std::uint32_t /*sender*/) const { return port_; }

 private:
  device::ConnectionConfig config_;
  std::vector<CopyMethod> candidates_;
  CopyMethod method_;
  // Buffers that the peer never touches are private, because most hosts give huge pages only to
  // private memory. Then just the signal words are shared.
  std::optional<host::Pages> own_;
  host::SharedMemory shared_;
  std::optional<host::SharedMemory> remote_;
  Port port_{};
};

}  // namespace perftest::lsa
