// The values of ucx_perftest's flags in a row. The transports over UCX register the flags. The
// values are part of every Spec, because they also shape the buffers and the kernels' jobs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace perftest {

// The first two are UCP's, the others UCT's.
enum class DataLayout : std::uint8_t { contig, iov, short_form, short_iov, bcopy, zcopy };
enum class ThreadMode : std::uint8_t { single, serialized, multi };
enum class AsyncMode : std::uint8_t { thread_spinlock, thread_mutex, signal };

inline constexpr std::array<std::string_view, 6> kLayoutNames{"contig",   "iov",   "short",
                                                              "shortiov", "bcopy", "zcopy"};
inline constexpr std::array<std::string_view, 3> kThreadModeNames{"single", "serialized", "multi"};
inline constexpr std::array<std::string_view, 3> kAsyncModeNames{"thread_spinlock", "thread_mutex",
                                                                 "signal"};

inline constexpr std::uint32_t kDefaultAmWindow = 127;

constexpr bool is_uct(DataLayout layout) { return layout > DataLayout::iov; }

struct Tuning {
  std::string uct_transport;                  // -x
  std::string uct_device;                     // -d
  std::optional<DataLayout> layout;           // -D
  std::optional<std::uint32_t> header_bytes;  // -H
  std::uint64_t stride_bytes = 0;             // -i; 0 packs the elements
  std::uint32_t am_window = kDefaultAmWindow;
  ThreadMode thread_mode = ThreadMode::serialized;
  AsyncMode async_mode = AsyncMode::thread_spinlock;
  bool receives_iov = false;    // -D ...,iov
  bool wildcard = false;        // -C
  bool unexpected = false;      // -U
  bool borrows_data = false;    // -r recv_data
  bool wakeup = false;          // -I
  bool sleeps = false;          // -E sleep
  bool handles_errors = false;  // -e
  bool fails_over = false;      // --failover
  bool copies_am = false;       // -y
  bool preregistered = false;   // -z
  bool nonblocking = false;     // -B
  bool passive_target = false;  // -o
  // The target confirms each window of an MPI stream before the next starts. Only --as sets this.
  bool confirms_window = false;

  // Whether the issuer hands the library a list of elements.
  bool issues_iov() const {
    return layout == DataLayout::iov || layout == DataLayout::short_iov ||
           layout == DataLayout::zcopy;
  }
};

// What differs from the defaults, by the options' long names. A switch has the value "on".
std::map<std::string, std::string> describe(const Tuning& tuning);

}  // namespace perftest
