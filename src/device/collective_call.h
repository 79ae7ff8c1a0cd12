// A transport's half of a collective: the calls that move its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "core/spec.h"
#include "device/connection.h"

namespace perftest::device {

struct CollectiveConfig {
  const Spec& spec;  // outlives the call
  int ranks;
  // `local_bytes` is what all of this rank's buffers take. The fields about senders, messages and
  // the peer are not filled in.
  ConnectionConfig connection;

  // The elements in -s bytes.
  std::uint64_t count() const { return spec.size_bytes / spec.type.bytes(); }
};

// Calls that follow each other with no wait between them. In place, one buffer holds both the
// source and the result.
struct Calls {
  const std::byte* source;
  std::byte* result;
  std::uint64_t count;
  std::uint64_t stride = 0;                           // from one call's buffers to the next one's
  const std::function<void()>* after_each = nullptr;  // shows that long calls make progress

  // Calls `call(source, result)` for each.
  template <class Call>
  void each(Call call) const {
    for (std::uint64_t i = 0; i < count; ++i) {
      call(source + i * stride, result + i * stride);
      if (after_each != nullptr) (*after_each)();
    }
  }
};

// All ranks make the same calls at the same time. A long wait calls `note_progress` only if
// something has moved, and `throw_if_stopped` now and then.
class CollectiveCall {
 public:
  CollectiveCall() = default;
  CollectiveCall(const CollectiveCall&) = delete;
  CollectiveCall& operator=(const CollectiveCall&) = delete;
  virtual ~CollectiveCall() = default;

  // Where the buffers must lie; null if the library takes any memory.
  virtual std::byte* memory() const { return nullptr; }

  // Each rank gets the address of the next one only, and learns any others over the transport. All
  // addresses for all ranks would be too much for the control channel.
  virtual Address address() const { return {}; }
  virtual void connect(const Address& /*next*/) {}

  virtual void barrier() = 0;
  // Comes before each run() and is not timed. Returns true, on all ranks, if it had anything to do,
  // which may have changed the buffers.
  virtual bool prepare(const Calls& /*calls*/) { return false; }
  // Returns when this rank's part in all of the calls is done.
  virtual void run(const Calls& calls) = 0;

  virtual Path path() const = 0;
};

enum class InPlace : std::uint8_t {
  never,
  unchecked,  // the call runs, but sends what it may already have overwritten
  on_request,
  always
};

// What a transport says of one of its collectives.
struct Collective {
  std::function<std::unique_ptr<CollectiveCall>(const CollectiveConfig&)> make{};
  InPlace in_place = InPlace::on_request;
  // In place, a result of one piece replaces the source's first piece, and not the rank's own.
  bool result_comes_first = false;
  bool has_counts = false;  // --with-counts
  bool has_graphs = false;  // --graph
  // `auto` leaves the call alone, since its figure could be mistaken for that of a tuned library.
  bool needs_naming = false;
  // Why the library cannot take the row's type or size; empty if it can.
  std::function<std::string(const Spec& spec, int ranks)> why_unsupported{};
};

// A transport's collectives, by the names of their tests.
using Collectives = std::map<std::string_view, Collective>;

template <class Call>
std::unique_ptr<CollectiveCall> make_call(const CollectiveConfig& config) {
  return std::make_unique<Call>(config);
}

}  // namespace perftest::device
