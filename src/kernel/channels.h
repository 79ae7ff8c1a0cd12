// Which channel each batch of a sender goes on, for ports that have several.
#pragma once

#include <cstdint>

#include "core/axes.h"
#include "kernel/portable.h"

namespace perftest::kernel {

struct Channels {
  std::uint32_t count = 1;
  ChannelPolicy policy = ChannelPolicy::single;
  std::uint64_t seed = 0;

  PERF_FN bool scatter() const { return policy == ChannelPolicy::random && count > 1; }
};

// Every lane of a sender has a copy, and all copies draw the same channels.
class ChannelPicker {
 public:
  ChannelPicker() = default;

  PERF_FN ChannelPicker(const Channels& channels, std::uint32_t sender)
      : state_(mix(mix(channels.seed) + sender)),
        choices_(channels.scatter() ? channels.count : 0),
        channel_(channels.policy == ChannelPolicy::per_thread ? sender % channels.count : 0) {
    next_batch();
  }

  // The channel of the batch that is being filled.
  PERF_FN std::uint32_t channel() const { return channel_; }

  PERF_FN void next_batch() {
    if (choices_ == 0) return;
    state_ = mix(state_);
    channel_ = static_cast<std::uint32_t>((state_ >> 32U) * choices_ >> 32U);
  }

 private:
  PERF_FN static std::uint64_t mix(std::uint64_t value) {
    value = (value + 1) * 0x9e3779b97f4a7c15;
    return value ^ (value >> 29U);
  }

  std::uint64_t state_ = 0;
  std::uint32_t choices_ = 0;
  std::uint32_t channel_ = 0;
};

}  // namespace perftest::kernel
