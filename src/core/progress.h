// How far a running row has got, for whoever wants to show it.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "core/units.h"

namespace perftest {

enum class Phase : std::uint8_t { set_up, warm_up, timed, verification };

constexpr std::string_view name_of(Phase phase) {
  switch (phase) {
    case Phase::set_up: return "set-up";
    case Phase::warm_up: return "warm-up";
    case Phase::timed: return "the timed run";
    case Phase::verification: return "verification";
  }
  return {};
}

struct Record;

struct Progress {
  Phase phase = Phase::set_up;
  std::uint64_t iterations = 0;  // of this phase, per sender
  Seconds elapsed{};             // in this phase
  // Between two timed stretches, about once a second: the totals so far, which are not verified.
  // The record has its settings, `iterations`, `messages`, `bytes`, `seconds` and `latency_us`.
  const Record* so_far = nullptr;
};

using ProgressSink = std::function<void(const Progress&)>;

}  // namespace perftest
