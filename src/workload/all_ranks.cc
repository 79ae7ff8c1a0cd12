#include "workload/all_ranks.h"

#include <fmt/format.h>

#include "core/errors.h"
#include "host/memory.h"

namespace perftest::workload {

void require_within_cap(const Setup& setup, std::uint64_t bytes) {
  if (bytes <= setup.most_bytes.value_or(bytes)) return;
  throw std::runtime_error(fmt::format(
      "the buffers need {}, and the server allows {} (its --client-memory); lower -s, -T or "
      "--working-set",
      format_rough_size(bytes), format_size(setup.most_bytes.value_or(0))));
}

std::uint64_t room_for_rank(const Setup& setup, const GpuSelection& gpu) {
  constexpr std::uint64_t kUnknownBytes = std::uint64_t{1} << 50U;
  const std::uint64_t most = setup.most_bytes.value_or(kUnknownBytes);
  if (gpu.device) return std::min(gpu.device->free_bytes(), most);
  const auto available = host::available_memory_bytes();
  return available ? std::min(*available / setup.part.cpus.neighbours, most) : most;
}

void require_room_on_all(const Setup& setup, const GpuSelection& gpu, std::uint64_t copies,
                         std::uint64_t bytes) {
  const std::uint64_t room = room_for_rank(setup, gpu);
  if (bytes > room / copies) {
    std::uint64_t needed = 0;
    if (__builtin_mul_overflow(copies, bytes, &needed)) needed = ~std::uint64_t{0};
    require_within_cap(setup, needed);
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
