#include "transport/mpi/window_connection.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>
#include <memory>
#include <thread>

#include "control/mpi.h"
#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "host/describe.h"
#include "host/file_descriptor.h"
#include "transport/mpi/shared_mapping.h"

namespace perftest::mpi {

namespace {

// Whether `--mca osc` leaves Open MPI that component for its windows.
bool may_use_component(std::string_view name) {
  return list_allows(host::environment_variable("OMPI_MCA_osc").value_or(""), {name});
}

// The component `rdma` of Open MPI 4.1 crashes in an 8-byte compare-and-swap inside a host. A
// shared window goes to the component `sm` instead.
bool is_shared(const device::ConnectionConfig& config) {
  return kOpenMpiVersion == 4 && config.command == Command::cswap && config.operation_bytes == 8 &&
         config.shares_memory && may_use_component("rdma");
}

// What may help if MPI cannot make a window. Starts with a semicolon, unless it is empty.
std::string advice_on_window(const device::ConnectionConfig& config) {
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", unknown).available;
  // The library has state of its own there too.
  if (config.shares_memory && room < config.local_bytes + config.remote_bytes + kMiB) {
    return fmt::format("; /dev/shm has only {} free", format_rough_size(room));
  }
  if (is_shared(config)) {
    if (may_use_component("sm")) return {};
    return "; an 8-byte compare-and-swap inside a host crashes Open MPI 4's osc rdma, so let "
           "--mca osc include sm, or give -s 4";
  }
  // Open MPI 5 has no pt2pt.
  const std::string_view component = kOpenMpiVersion < 5 ? "pt2pt" : "ucx";
  if (kOpenMpiVersion == 0 || host::environment_variable("OMPI_MCA_osc") == component) return {};
  return fmt::format("; over TCP, Open MPI may need --mca osc {0}, or under srun OMPI_MCA_osc={0}",
                     component);
}

// Open MPI names the file behind a window after the communicator's number, which disjoint pairs
// have in common. Pairs inside one host therefore take turns, by a lock on the files' folder, which
// is held until the returned descriptor closes. The wait has a limit, since another program may
// hold such a lock.
host::FileDescriptor await_turn_on_host(const device::ConnectionConfig& config) {
  if (!config.shares_memory || config.rank > config.peer_rank) return {};
  host::FileDescriptor folder(::open("/dev/shm", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    config.note_progress();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return folder;
}

std::optional<device::Region> separate_region(const device::ConnectionConfig& config) {
  if (!config.region_on_gpu() && !config.peer_region_on_gpu) return {};
  return std::optional<device::Region>(std::in_place, config.device, config.memory,
                                       config.local_bytes);
}

}  // namespace

WindowConnection::WindowConnection(const device::ConnectionConfig& config)
    : ConnectionBase(config),
      region_(separate_region(config)),
      pair_(config),
      progress_(*config.job, pair_.get(), peer_in_pair(), config.senders),
      flushes_(config.senders) {
  const auto library = config.job->lock();
  const host::FileDescriptor turn = await_turn_on_host(config);
  const std::uint64_t bytes = region_ ? config.signal_bytes : config.local_bytes;
  std::size_t space = bytes + kPageBytes;
  void* base = nullptr;
  const int code = (is_shared(config) ? MPI_Win_allocate_shared : MPI_Win_allocate)(
      static_cast<MPI_Aint>(space), 1, MPI_INFO_NULL, pair_.get(), &base, &window_);
  if (code != MPI_SUCCESS) {
    throw Unavailable(fmt::format("MPI cannot make a window of {} between these ranks: {}{}",
                                  format_rough_size(space), control::describe_mpi_error(code),
                                  advice_on_window(config)));
  }
  MPI_Win_set_errhandler(window_, MPI_ERRORS_RETURN);
  require(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_), "lock its window");
  // Over TCP, Open MPI 5 ends the making of a window by reading from the peer, which must therefore
  // stay inside MPI until both have theirs.
  require(MPI_Barrier(pair_.get()), "make a window");
  auto* unaligned = static_cast<std::byte*>(base);
  start_ = static_cast<std::byte*>(std::align(kPageBytes, bytes, base, space));
  padding_ = start_ - unaligned;
  if (region_) make_region_window();
}

void WindowConnection::make_region_window() {
  const int code = MPI_Win_create(memory(), static_cast<MPI_Aint>(config().local_bytes), 1,
                                  MPI_INFO_NULL, pair_.get(), &region_window_);
  if (code != MPI_SUCCESS) {
    MPI_Win_unlock_all(window_);
    MPI_Win_free(&window_);
    throw Unavailable(fmt::format("MPI cannot make a window of GPU memory: {}{}",
                                  control::describe_mpi_error(code),
                                  kOpenMpiVersion > 0 ? "; try --mca osc ucx" : ""));
  }
  MPI_Win_set_errhandler(region_window_, MPI_ERRORS_RETURN);
  require(MPI_Win_lock_all(MPI_MODE_NOCHECK, region_window_), "lock its window");
  require(MPI_Barrier(pair_.get()), "make a window");
}

WindowConnection::~WindowConnection() {
  const auto library = config().job->lock();
  if (config().job->is_carrying()) barrier_on(pair_.get(), *config().job);
  MPI_Win_unlock_all(window_);
  if (region_) MPI_Win_unlock_all(region_window_);
  for (MPI_Request& handle : handles()) {
    if (handle != MPI_REQUEST_NULL) MPI_Wait(&handle, MPI_STATUS_IGNORE);
  }
  if (region_) MPI_Win_free(&region_window_);
  MPI_Win_free(&window_);
}

device::Address WindowConnection::address() const {
  return {std::to_string(padding_),
          config().peer_is_thread ? std::to_string(reinterpret_cast<std::uintptr_t>(this)) : "",
          shared_object_at(start_)};
}

void WindowConnection::connect(const device::Address& peer) {
  peers_padding_ = std::stol(peer.at(0));
  peers_shared_object_ = peer.at(2);
  const WindowConnection* owner = this;
  if (config().peer_is_thread) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a thread of this process sent a pointer
    owner = reinterpret_cast<const WindowConnection*>(std::stoull(peer.at(1)));
  }
  peers_window_ = owner->window_;
  peers_region_window_ = region_ ? owner->region_window_ : owner->window_;
  // Atomics may go through the peer's library even where its memory is mapped.
  hides_progress_ = config().counts || !path().through_cache;
}

Path WindowConnection::path() const {
  const bool shared = is_shared(config());
  // Ranks on one host may be held to a network all the same.
  const bool is_mapped = config().peer_is_thread ||
                         (config().shares_memory && maps_shared_object(peers_shared_object_));
  return {
      .description = describe(shared ? "shared passive-target window" : "passive-target window"),
      .through_cache = is_mapped && !region_,
      .hides_lanes = !shared};
}

Completion WindowConnection::completion() const {
  if (!window_is_one_batch()) return Completion::requests;
  const bool must_arrive =
      config().pattern == Pattern::one_at_a_time || config().tuning.confirms_window;
  return must_arrive ? Completion::flush : Completion::local_flush;
}

WindowPort WindowConnection::port(std::uint32_t sender) {
  return {base_of(sender, pair_.get(), peer_in_pair()),
          peers_region_window_,
          peers_window_,
          window_,
          memory(),
          region_ ? 0 : peers_padding_,
          peers_padding_,
          &flushes_[sender].count,
          progress_.receive_of(sender),
          completion()};
}

}  // namespace perftest::mpi
