// The host half of lsa between GPUs: an IPC handle between processes, peer access within one.
#pragma once

#include "backend/gpu/buffer.h"
#include "transport/connection.h"
#include "transport/lsa/gpu_port.h"

namespace perftest::lsa {

class GpuConnection : public transport::Connection {
 public:
  explicit GpuConnection(const transport::Needs& needs);

  std::byte* memory() const override { return region_.data(); }
  transport::Address address() const override;
  void connect(const transport::Address& peer) override;
  void disconnect() noexcept override { import_.reset(); }
  transport::Path path() const override;

  GpuArguments arguments() const { return {memory(), remote_}; }

 private:
  transport::Needs needs_;
  gpu::Buffer region_;
  std::unique_ptr<std::byte, std::function<void(std::byte*)>> import_;
  std::byte* remote_ = nullptr;
};

}  // namespace perftest::lsa
