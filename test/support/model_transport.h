// A transport between threads that is as awkward as the port contract allows, and breaks it on
// request. Puts complete at once but arrive only when their sender calls progress(), newest first
// unless a fence stands between them. Receives that are matched together land newest first too.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "device/registry.h"

namespace perftest::test {

// Counts are of one sender's data operations on one rank, from the start of the row.
struct Model {
  std::chrono::nanoseconds delay{};            // before data arrives
  std::chrono::nanoseconds cost{};             // of posting data
  std::chrono::nanoseconds fake_cost{};        // of that, by the fake clock
  std::optional<std::uint64_t> drop_from{};    // these and all later ones complete but move nothing
  std::optional<std::uint64_t> drop_only{};    // so does this one
  std::optional<std::uint64_t> fail_from{};    // complete with an error
  std::optional<std::uint64_t> stick_from{};   // never complete
  std::optional<std::uint64_t> flip_offset{};  // the last sender's messages arrive with it wrong
  bool loses_an_increment = false;

  // What all senders of both ranks really did.
  std::atomic<std::uint64_t> delivered_messages{0};
  std::atomic<std::uint64_t> delivered_bytes{0};
  std::atomic<std::uint64_t> signals{0};
  std::atomic<std::uint64_t> flushes{0};
};

// The built-in registry, with `model` as transport "model", under the proxy as "model_proxy", and
// timed by the fake clock as "model_clock".
device::Registry registry_with(Model& model);

}  // namespace perftest::test
