// The host half of a transport: one registered region on each rank, and a path between them for
// each sender. The other half is a kernel::Port.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "control/job.h"
#include "core/path.h"
#include "core/tuning.h"
#include "device/gpu/runtime.h"
#include "kernel/channels.h"

namespace perftest::device {

// The state that a connection leaves for the next row to reuse. Both ranks drop the cache after a
// row that was not ok, and before they work with another peer. Tests of all ranks have a cache of
// their own, which is dropped only after one of them has failed.
struct ConnectionCache {
  std::string key;
  std::shared_ptr<void> value;
};

// The control channel, for a library that all ranks of the row set up together. All of them call
// these at the same time. Both throw if the row has been cancelled.
struct Meeting {
  std::function<bool(bool own)> holds_for_all;
  // All ranks get the text of the row's first rank.
  std::function<std::string(const std::string& own)> from_first;
};

struct ConnectionConfig {
  Command command = Command::put;
  Pattern pattern = Pattern::stream;
  Role role = Role::initiator;
  std::uint32_t outstanding = 1;
  Tuning tuning;
  bool global = false;  // --global
  bool split = false;   // --split: some senders may have one byte less than `operation_bytes`
  // The elements of a message: their lengths, and their starts in its source and its destination.
  std::vector<std::uint64_t> lengths;
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> landings;

  // Each region starts with the signal words, and goes on with each sender's buffers.
  std::uint64_t local_bytes = 0;
  std::uint64_t remote_bytes = 0;
  std::uint64_t signal_bytes = 0;
  std::uint64_t remote_sender_bytes = 0;

  std::uint32_t senders = 1;
  // One thread drives the ports of all senders, and may post any sender's operations on any port.
  bool one_thread = false;
  std::uint32_t sender_requests = 0;
  std::uint32_t batch_messages = 1;    // -F
  std::uint64_t batch_operations = 0;  // the most that one batch can have
  kernel::Channels channels;
  bool is_paced = false;  // by --rate, so that the senders spend most of their time waiting
  // A sender must not block in its library: it shares its CPU, its peer checks each message and may
  // leave the stretch at a wrong one, or a variable rules shared memory out.
  bool must_poll = false;
  // The target's senders move data too. If not, they write only signals in the initiator's region.
  bool target_moves_data = false;
  bool puts = false;    // this rank's senders put data
  bool counts = false;  // some rank's senders call increment()
  std::uint64_t operation_bytes = 0;

  std::shared_ptr<gpu::Device> device;       // null if this rank uses no GPU
  gpu::Memory memory = gpu::Memory::mapped;  // of the region; without a device, any host memory
  bool issues_on_gpu = false;
  bool peer_region_on_gpu = false;
  std::string peer_bus_id;  // empty if the peer uses no GPU

  bool shares_memory = false;    // the ranks can map each other's memory
  bool disable_p2p = false;      // the ranks must not use shared memory, even so
  bool peer_is_thread = false;   // both ranks are threads of one process
  bool is_own_peer = false;      // see Spec::self_endpoint
  bool user_picks_path = false;  // some rank has UCX_TLS, which is never overridden
  int rank = 0;
  int peer_rank = 0;
  control::MpiJob* job = nullptr;    // null unless this process has MPI
  ConnectionCache* cache = nullptr;  // null if this row must start afresh
  std::string placement;             // the same for rows whose threads run on the same CPUs
  std::chrono::nanoseconds timeout{};
  Meeting meeting;
  std::shared_ptr<void> library;  // from Route::set_up_library
  // Call this between the steps of a slow set-up, to show that the row is moving. Throws if the row
  // has been cancelled.
  std::function<void()> note_progress;
  std::function<void()> throw_if_stopped;  // the same, but does not count as movement

  bool region_on_gpu() const { return memory != gpu::Memory::mapped; }

  // Whether the row needs no network. UCX handles a peer's failure (-e) only over a network.
  bool stays_in_shared_memory() const {
    return shares_memory && !disable_p2p && !user_picks_path && !tuning.handles_errors && !device &&
           peer_bus_id.empty() && !peer_region_on_gpu;
  }
};

// What the peer needs in order to connect, as opaque byte strings.
using Address = std::vector<std::string>;

// A constructor takes a ConnectionConfig and allocates the region. Both ranks construct their
// connections at the same time, and destroy them at the same time, on the thread of the first
// sender. If a call does not return, the supervisor kills the worker process.
class Connection {
 public:
  // The commands that the connection's port can carry. A derived class may define its own.
  static constexpr Commands kCommands = kCopies;

  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  virtual std::byte* memory() const = 0;
  // Where the signal words really are, if the senders could not read them in the region.
  virtual std::byte* signals() const { return memory(); }

  virtual Address address() const = 0;
  // Called once, after each rank has filled its own region. `peer` is input: check it.
  virtual void connect(const Address& peer) = 0;
  // Called, perhaps twice, before either rank frees its region.
  virtual void disconnect() noexcept {}

  // Does one step of the host's own work, without waiting. Returns true if anything moved. Called
  // while the peer connects, and throughout each stretch if the route has a helper thread.
  virtual bool serve() { return false; }

  // Whether the peer's operations may wait for this side's port to call progress(), although that
  // call never says that anything moved. The caller must then poll without resting.
  virtual bool hides_progress() const { return false; }

  // A connection may have several routines that move the same bytes, and whose speed depends on the
  // machine. The row times each before warm-up, and keeps the fastest. Routine 0 is in use until
  // use_routine() is called, which happens only between stretches.
  virtual std::uint32_t routines() const { return 1; }
  virtual void use_routine(std::uint32_t /*routine*/) {}

  virtual Path path() const = 0;

  // Why this sender's port returned Status::transport_error, and why any returned unsupported.
  virtual std::string error(std::uint32_t /*sender*/) const { return "the transport failed"; }
  virtual std::string refusal() const { return "the transport cannot carry this test"; }
};

}  // namespace perftest::device
