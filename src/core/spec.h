// One validated measurement, as the user asked for it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/axes.h"
#include "core/catalogue.h"

namespace perftest {

enum class Verify : std::uint8_t { last, all, off };

std::string_view name_of(Verify verify);

std::string_view name_of(ChannelPolicy policy);

inline constexpr std::string_view kCpuBackend = "cpu";

// A kind of memory that -m can name.
struct MemoryType {
  std::string_view name;
  std::string_view backend;  // whose GPUs hold it; empty for host memory
  bool managed;
};

inline constexpr std::array<MemoryType, 5> kMemoryTypes{{{"host", "", false},
                                                         {"cuda", "cuda", false},
                                                         {"cuda-managed", "cuda", true},
                                                         {"rocm", "hip", false},
                                                         {"rocm-managed", "hip", true}}};

// Where one rank's senders run and its buffers lie.
struct Side {
  std::string backend{kCpuBackend};
  std::optional<int> gpu;              // else it goes by the rank's place on its host
  const MemoryType* memory = nullptr;  // else the backend's own

  bool issues_on_gpu() const { return backend != kCpuBackend; }
  const MemoryType& memory_type() const;

  // The backend whose GPU this side needs; empty if it needs none.
  std::string_view gpu_backend() const {
    return issues_on_gpu() ? std::string_view(backend) : memory_type().backend;
  }
};

inline constexpr std::uint32_t kNarrowestWarp = 32;
inline constexpr std::uint32_t kMaxChannels = 256;
inline constexpr std::uint32_t kMaxOutstanding = 4096;
inline constexpr std::chrono::seconds kDefaultTimeout{30};

struct Spec {
  std::string name;
  const TestInfo* test = nullptr;
  std::string transport = "ucp";
  Side initiator;
  Side target;
  bool disable_p2p = false;

  Level level = Level::thread;
  std::optional<std::uint32_t> threads;  // in each block; else enough for one sender
  std::uint32_t blocks = 1;
  std::uint32_t senders = 1;  // the groups at `level` that have something to send
  bool split = false;

  std::uint64_t size_bytes = 8;
  std::vector<std::uint64_t> pieces{8};  // the elements of -s, which add up to the size
  std::uint64_t working_set_bytes = 0;
  std::uint32_t outstanding = 1;
  std::optional<std::uint32_t> fc_window;  // at most `outstanding`; else the transport's default
  std::uint32_t channels = 1;              // 0 once the transport is known to have none
  ChannelPolicy channel_policy = ChannelPolicy::per_thread;
  std::uint64_t channel_seed = 0;

  std::optional<std::uint64_t> iterations;  // 0: until interrupted
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uint64_t> warmup_iterations;
  std::chrono::nanoseconds timeout = kDefaultTimeout;

  Verify verify = Verify::last;
  bool fence = false;
  bool quiet_each = false;

  const Side& side(Role role) const { return role == Role::initiator ? initiator : target; }
};

// A row as text: the long names of its options, with their values. A peer makes its own Spec from
// this, and so validates it like any other input.
struct Recipe {
  std::string name;
  std::vector<std::pair<std::string, std::string>> options;
};

// The threads in a block, where a warp has `lanes`.
std::uint32_t block_threads(const Spec& spec, std::uint32_t lanes);

// The senders that -T and -L make there. Throws UsageError for a partial warp.
std::uint32_t count_senders(const Spec& spec, std::uint32_t lanes);

// The bytes that `sender` moves in one operation. Under --split the first senders carry the
// remainder, one byte each.
std::uint64_t share_bytes(const Spec& spec, std::uint32_t sender);

// The bytes that all senders together move one way in one iteration.
std::uint64_t iteration_bytes(const Spec& spec);

}  // namespace perftest
