#include "transport/lsa/copy.h"

#include <fmt/format.h>

#include <cstring>

#include "core/units.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transport/lsa/copy.cc"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace perftest::lsa::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

// Copies two neighbouring vectors. Each store comes before the next load, so that the addresses
// ascend. If the loads come first, g++ reorders the accesses, which slows a long copy by 2 to 5% on
// AMD Zen 5.
template <bool kNonTemporal, class Tag>
HWY_INLINE void copy_pair(Tag tag, std::uint8_t* to, const std::uint8_t* from) {
  const std::size_t width = simd::Lanes(tag);
  if constexpr (kNonTemporal) {
#if HWY_ARCH_ARM_A64 && \
    (HWY_TARGET == HWY_NEON || HWY_TARGET == HWY_NEON_WITHOUT_AES || HWY_TARGET == HWY_NEON_BF16)
    // Highway's Stream() is an ordinary store on NEON, which has the hint only for a pair.
    const auto first = simd::LoadU(tag, from);
    const auto second = simd::LoadU(tag, from + width);
    asm volatile("stnp %q0, %q1, [%2]" : : "w"(first.raw), "w"(second.raw), "r"(to) : "memory");
#else
    simd::Stream(simd::LoadU(tag, from), tag, to);
    simd::Stream(simd::LoadU(tag, from + width), tag, to + width);
#endif
  } else {
    simd::Store(simd::LoadU(tag, from), tag, to);
    simd::Store(simd::LoadU(tag, from + width), tag, to + width);
  }
}

template <bool kNonTemporal>
void copy_vectors(std::byte* destination, const std::byte* source, std::size_t bytes) {
  const simd::ScalableTag<std::uint8_t> tag;
  const std::size_t width = simd::Lanes(tag);
  if (bytes < width) {
    std::memcpy(destination, source, bytes);
    return;
  }
  auto* to = reinterpret_cast<std::uint8_t*>(destination);
  const auto* from = reinterpret_cast<const std::uint8_t*>(source);

  // Overlapping unaligned vectors cover the two ends, and aligned stores all between them.
  std::size_t done = (width - reinterpret_cast<std::uintptr_t>(to) % width) % width;
  if (done > 0) simd::StoreU(simd::LoadU(tag, from), tag, to);
  for (; done + 4 * width <= bytes; done += 4 * width) {
    copy_pair<kNonTemporal>(tag, to + done, from + done);
    copy_pair<kNonTemporal>(tag, to + done + 2 * width, from + done + 2 * width);
  }
  for (; done + width <= bytes; done += width) {
    simd::Store(simd::LoadU(tag, from + done), tag, to + done);
  }
  if (done < bytes) simd::StoreU(simd::LoadU(tag, from + bytes - width), tag, to + bytes - width);
  // On x86 a release does not order non-temporal stores, and a flag must not overtake them.
  if constexpr (kNonTemporal) hwy::FlushStream();
}

CopyFunction vector_copy(bool non_temporal) {
  return non_temporal ? copy_vectors<true> : copy_vectors<false>;
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace perftest::lsa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace perftest::lsa {

HWY_EXPORT(vector_copy);
HWY_EXPORT(target_name);

std::vector<CopyMethod> candidates_for(std::uint64_t operation_bytes) {
  using Method = CopyMethod;
  if (operation_bytes <= sizeof(std::uint64_t)) return {Method::vector};
  // A shorter copy may be less than the four vectors that the non-temporal loop takes at a time.
  if (operation_bytes < kKiB) return {Method::vector, Method::library};
  if (operation_bytes <= 16 * kKiB) return {Method::vector, Method::library, Method::non_temporal};
  return {Method::library, Method::vector, Method::non_temporal};
}

CopyFunction copy_function(CopyMethod method) {
  if (method == CopyMethod::library) {
    return [](std::byte* to, const std::byte* from, std::size_t bytes) {
      std::memcpy(to, from, bytes);
    };
  }
  return HWY_DYNAMIC_DISPATCH(vector_copy)(method == CopyMethod::non_temporal);
}

std::string describe(CopyMethod method) {
  if (method == CopyMethod::library) return "memcpy";
  return fmt::format("{} {}stores", HWY_DYNAMIC_DISPATCH(target_name)(),
                     method == CopyMethod::non_temporal ? "non-temporal " : "");
}

std::string highway_version() { return fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH); }

}  // namespace perftest::lsa
#endif
