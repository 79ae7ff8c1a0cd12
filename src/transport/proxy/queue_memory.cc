#include "transport/proxy/queue_memory.h"

#include <fmt/format.h>

#include <bit>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::proxy {

QueueMemory::QueueMemory(const device::ConnectionConfig& config) {
  constexpr std::uint64_t kMostBytes = 2 * kGiB;
  constexpr std::uint64_t kWordBytes = sizeof(std::uint64_t);
  constexpr std::uint32_t kLineWords = 8;  // so that two senders do not poll one cache line

  const kernel::Channels& channels = config.channels;
  const std::uint64_t channel_senders = channels.policy == ChannelPolicy::per_thread
                                            ? divide_up(config.senders, channels.count)
                                            : config.senders;
  queues_.channels = channels;
  queues_.batch_operations = config.batch_operations;
  queues_.sender_requests =
      static_cast<std::uint32_t>(round_up(config.sender_requests, kLineWords));
  queues_.ring_size = std::bit_ceil(channel_senders * config.sender_requests);
  requests_ = std::uint64_t{config.senders} * queues_.sender_requests;

  const std::uint64_t descriptor_bytes = requests_ * config.batch_operations * sizeof(Descriptor);
  const std::uint64_t ring_bytes = channels.count * queues_.ring_size * kWordBytes;
  if (descriptor_bytes + ring_bytes > kMostBytes) {
    throw Unavailable(
        fmt::format("the proxy's queues would take {}, and may take {}; lower -T or -O",
                    format_rough_size(descriptor_bytes + ring_bytes), format_size(kMostBytes)));
  }

  const std::shared_ptr<gpu::Device> device = config.issues_on_gpu ? config.device : nullptr;
  descriptors_ = {device, gpu::Memory::mapped, descriptor_bytes};
  completions_ = {device, gpu::Memory::mapped, requests_ * kWordBytes};
  rings_ = {device, gpu::Memory::mapped, ring_bytes};
  tickets_ = {device, gpu::Memory::device, channels.count * kTicketStride * kWordBytes};
  queues_.descriptors = descriptors_.data<Descriptor>();
  queues_.completions = completions_.data<std::uint64_t>();
  queues_.rings = rings_.data<std::uint64_t>();
  queues_.tickets = tickets_.data<std::uint64_t>();
}

}  // namespace perftest::proxy
