#include "transport/lsa/gpu_connection.h"

#include <cstring>

#include "core/units.h"

namespace perftest::lsa {
namespace {

// A smaller allocation may share its block with others, and a handle would expose those too.
constexpr std::uint64_t kBlockBytes = 2 * kMiB;

}  // namespace

GpuConnection::GpuConnection(const backend::Needs& needs)
    : needs_(needs),
      region_(needs.device, gpu::Memory::device, round_up(needs.local_bytes, kBlockBytes)) {}

// A process cannot open its own handle.
backend::Address GpuConnection::address() const {
  std::byte* start = memory();
  if (needs_.peer_is_thread) return {{reinterpret_cast<const char*>(&start), sizeof start}};
  return {needs_.device->export_memory(start)};
}

void GpuConnection::connect(const backend::Address& peer) {
  if (peer.size() != 1) throw std::runtime_error("the peer sent a malformed lsa address");
  gpu::Device& device = *needs_.device;
  if (needs_.peer_is_thread) {
    device.enable_access(needs_.peer_bus_id);
    std::memcpy(&remote_, peer.front().data(), sizeof remote_);
  } else {
    remote_ = device.import_memory(peer.front());
    import_ = {remote_, [&device](std::byte* start) { device.close_import(start); }};
  }
}

backend::Path GpuConnection::path() const {
  if (needs_.peer_bus_id == needs_.device->properties().bus_id) return {"within one GPU", true};
  return {needs_.peer_is_thread ? "GPU peer access" : "GPU IPC mapping", false};
}

}  // namespace perftest::lsa
