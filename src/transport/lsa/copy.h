// The copy routines of the lsa transport, in the widest vectors that this CPU has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace perftest::lsa {

// Takes any size and alignment; the ranges must not overlap. The copy's stores are ordered before
// any later releasing store or fence.
using CopyFunction = void (*)(std::byte* to, const std::byte* from, std::size_t bytes);

enum class CopyMethod : std::uint8_t { vector, library, non_temporal };

// The methods worth timing for copies of that size. Which is fastest depends on the processor, its
// caches and the C library. The first is the likeliest, and serves where nothing may be timed.
std::vector<CopyMethod> candidates_for(std::uint64_t operation_bytes);

CopyFunction copy_function(CopyMethod method);

// Such as "AVX3 non-temporal stores".
std::string describe(CopyMethod method);

std::string highway_version();

}  // namespace perftest::lsa
