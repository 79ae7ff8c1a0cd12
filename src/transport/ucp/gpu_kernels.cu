// The kernels over UCX's device API, for nvcc.
#include <ucp/api/device/ucp_device_impl.h>

#include "device/gpu/kernels.h"
#include "device/gpu/native.h"
#include "transport/ucp/device_port.h"

namespace perftest::ucp {
namespace {

using kernel::Status;

template <Level kLevel>
constexpr ucs_device_level_t kUcxLevel = kLevel == Level::thread ? UCS_DEVICE_LEVEL_THREAD
                                         : kLevel == Level::warp ? UCS_DEVICE_LEVEL_WARP
                                                                 : UCS_DEVICE_LEVEL_BLOCK;

// Each call holds the code of all of UCX's device transports. Inlined wherever the kernels post,
// they take minutes to compile.
struct DeviceApi {
  using Request = ucp_device_request_t;
  using LocalList = ucp_device_local_mem_list_h;
  using RemoteList = ucp_device_remote_mem_list_h;

  static constexpr std::uint64_t kRings = UCP_DEVICE_FLAG_NODELAY;

  __device__ static Status accepted(ucs_status_t status) {
    return UCS_STATUS_IS_ERR(status) ? Status::transport_error : Status::ok;
  }

  template <Level kLevel>
  __device__ __noinline__ static Status put(void* local, void* remote, kernel::Transfer transfer,
                                            std::uint32_t channel, std::uint64_t flags,
                                            Request* request) {
    return accepted(ucp_device_put<kUcxLevel<kLevel>>(
        static_cast<LocalList>(local), 0, transfer.local, static_cast<RemoteList>(remote), 0,
        transfer.remote, transfer.bytes, channel, flags, request));
  }

  template <Level kLevel>
  __device__ __noinline__ static Status increment(void* remote, kernel::Count count,
                                                  std::uint32_t channel, std::uint64_t flags,
                                                  Request* request) {
    return accepted(ucp_device_counter_inc<kUcxLevel<kLevel>>(
        count.step, static_cast<RemoteList>(remote), 0, count.remote, channel, flags, request));
  }

  __device__ __noinline__ static Status progress(Request* request) {
    const ucs_status_t status = ucp_device_progress_req<UCS_DEVICE_LEVEL_THREAD>(request);
    return status == UCS_INPROGRESS ? Status::pending : accepted(status);
  }

  __device__ static std::byte* pointer(void* remote) {
    void* start = nullptr;
    const ucs_status_t status = ucp_device_get_ptr(static_cast<RemoteList>(remote), 0, &start);
    return status == UCS_OK ? static_cast<std::byte*>(start) : nullptr;
  }
};

}  // namespace
}  // namespace perftest::ucp

namespace perftest::gpu {

template <>
inline constexpr std::uint32_t kMostStreamThreads<ucp::DevicePort<ucp::DeviceApi>> = 256;

KernelSet ucp_kernels() { return kernel_set<NativePlatform, ucp::DevicePort<ucp::DeviceApi>>(); }

}  // namespace perftest::gpu
