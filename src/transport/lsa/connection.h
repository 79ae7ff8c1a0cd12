// The host half of lsa between CPUs: each rank maps the other's region.
#pragma once

#include <optional>

#include "transport/connection.h"
#include "transport/lsa/copy.h"
#include "transport/lsa/port.h"
#include "transport/lsa/shared_memory.h"

namespace perftest::lsa {

class Connection : public transport::Connection {
 public:
  static constexpr Commands kCommands = kOneSided;

  explicit Connection(const transport::Needs& needs);

  std::byte* memory() const override { return local_.bytes().data(); }
  transport::Address address() const override { return {local_.handle()}; }
  void connect(const transport::Address& peer) override;
  transport::Path path() const override;

  Port port(std::uint32_t /*sender*/) const { return port_; }

 private:
  transport::Needs needs_;
  CopyMethod method_;
  SharedMemory local_;
  std::optional<SharedMemory> remote_;
  Port port_{};
};

}  // namespace perftest::lsa
