// Sizes, counts and times as people write and read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace perftest {

using Seconds = std::chrono::duration<double>;

inline constexpr double kMicrosecondsPerSecond = 1e6;

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;
inline constexpr std::uint64_t kPageBytes = 4 * kKiB;  // the smallest that any host has

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return divide_up(value, step) * step;
}

// Each parser throws UsageError unless the whole text is one exact value.
std::uint64_t parse_size(std::string_view text);             // 512, 4K, 1.5MiB: powers of 1024
std::uint64_t parse_count(std::string_view text);            // 1000, 1e6, 10k: powers of 1000
std::chrono::nanoseconds parse_time(std::string_view text);  // 250ms, 2m; bare seconds
double parse_bandwidth(std::string_view text);               // 25GB/s, 200Gb/s: bytes a second
double parse_message_rate(std::string_view text);  // 500/s, 10k/s, 2Mmsg/s: messages a second
double parse_percentage(std::string_view text);    // 99.9, from 0 to 100

std::string format_size(std::uint64_t bytes);        // exact: "64 KiB", "1000000 B"
std::string format_rough_size(std::uint64_t bytes);  // "1.500 GiB"
std::string format_time(Seconds time);               // "52.31 ns"
std::string format_bandwidth(double bytes_per_s);    // "12.34 GB/s": powers of 1000
std::string format_bit_rate(double bytes_per_s);     // "98.72 Gb/s"
std::string format_rate(double per_s);               // "85.10 M/s"
std::string format_flop_rate(double flop_per_s);     // "120.4 Gflop/s"

}  // namespace perftest
