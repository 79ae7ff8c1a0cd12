// The host half of lsa between GPUs: an IPC handle between processes, peer access within one.
#pragma once

#include "backend/connection.h"
#include "backend/gpu/buffer.h"
#include "transport/lsa/gpu_port.h"

namespace perftest::lsa {

class GpuConnection : public backend::Connection {
 public:
  explicit GpuConnection(const backend::Needs& needs);

  std::byte* memory() const override { return region_.data(); }
  backend::Address address() const override;
  void connect(const backend::Address& peer) override;
  void disconnect() noexcept override { import_.reset(); }
  backend::Path path() const override;

  GpuArguments arguments() const { return {memory(), remote_}; }

 private:
  backend::Needs needs_;
  gpu::Buffer region_;
  std::unique_ptr<std::byte, std::function<void(std::byte*)>> import_;
  std::byte* remote_ = nullptr;
};

}  // namespace perftest::lsa
