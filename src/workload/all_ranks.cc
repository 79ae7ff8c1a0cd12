#include "workload/all_ranks.h"

#include <fmt/format.h>

#include "core/errors.h"
#include "host/memory.h"

namespace perftest::workload {

std::uint64_t room_for_rank(const Setup& setup, const GpuSelection& gpu) {
  constexpr std::uint64_t kUnknownBytes = std::uint64_t{1} << 50U;
  if (gpu.device) return gpu.device->free_bytes();
  const auto available = host::available_memory_bytes();
  return available ? *available / setup.part.cpus.neighbours : kUnknownBytes;
}

void require_room_on_all(const Setup& setup, const GpuSelection& gpu, std::uint64_t copies,
                         std::uint64_t bytes) {
  const std::uint64_t room = room_for_rank(setup, gpu);
  if (bytes > room / copies) {
    std::uint64_t needed = 0;
    if (__builtin_mul_overflow(copies, bytes, &needed)) needed = ~std::uint64_t{0};
    throw Unavailable(fmt::format("each rank needs {} of {}memory and has {} available; lower -s",
                                  format_rough_size(needed), gpu.device ? "GPU " : "",
                                  format_rough_size(room)));
  }
  setup.group.barrier();
}

Totals traffic_in(const Spec& spec, std::uint64_t iterations) {
  const Traffic each = traffic_of(spec);
  Totals totals;
  add_checked(totals.messages, iterations, each.messages);
  add_checked(totals.bytes, iterations, each.bytes);
  totals.flops = static_cast<double>(iterations) * static_cast<double>(each.flops);
  return totals;
}

}  // namespace perftest::workload
