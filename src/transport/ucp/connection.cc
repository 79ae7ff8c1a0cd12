#include "transport/ucp/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "core/errors.h"
#include "core/text.h"
#include "host/pages.h"

namespace perftest::ucp {
namespace {

// An Address holds the start and packed key of both regions, then each UCX worker's address.
enum AddressPart : std::size_t { kData, kDataKey, kSignals, kSignalKey, kFirstWorker };

RemoteKey unpack_key(ucp_ep_h endpoint, const std::string& packed) {
  ucp_rkey_h key = nullptr;
  require(ucp_ep_rkey_unpack(endpoint, packed.data(), &key), "unpack the peer's memory key");
  return RemoteKey(key);
}

bool maps_memory(std::string_view lane) {
  return std::ranges::any_of(std::array{"posix/", "sysv/", "xpmem/", "self/"},
                             [&](const char* start) { return lane.starts_with(start); });
}

}  // namespace

Connection::Connection(const device::ConnectionConfig& config, const Features& features)
    : config_(config),
      workers_(Workers::obtain(config, features)),
      context_(workers_->context),
      data_(config.device ? Region(context_.get(), config)
                          : Region(context_.get(), config.local_bytes, config.tuning.nonblocking)),
      keys_(config.senders) {
  if (config.region_on_gpu() && !config.issues_on_gpu) {
    signals_.emplace(context_.get(), config.signal_bytes, false);
  }
}

void Connection::release_workers() {
  keys_.clear();
  workers_.reset();
}

device::Address Connection::address() const {
  device::Address address;
  for (const Region* region : {&data_, &signal_region()}) {
    address.push_back(std::to_string(reinterpret_cast<std::uintptr_t>(region->start())));
    address.push_back(region->packed_key());
  }
  for (const Workers::Endpoint& each : workers_->endpoints)
    address.push_back(address_of(each.worker));
  return address;
}

void Connection::connect(const device::Address& peer) {
  if (peer.size() != kFirstWorker + keys_.size() ||
      !(std::istringstream(peer[kData]) >> remote_data_) ||
      !(std::istringstream(peer[kSignals]) >> remote_signals_)) {
    throw std::runtime_error("the peer sent a malformed ucp address");
  }
  for (std::uint32_t sender = 0; sender < keys_.size(); ++sender) {
    config_.note_progress();
    workers_->connect(sender, peer[kFirstWorker + sender], config_.tuning);
    if (is_in(config_.command, kTwoSided)) continue;
    keys_[sender].data = unpack_key(endpoint_of(sender).handle, peer[kDataKey]);
    if (remote_signals_ != remote_data_) {
      keys_[sender].signals = unpack_key(endpoint_of(sender).handle, peer[kSignalKey]);
    }
  }
  if (is_in(config_.command, kTwoSided)) return;

  // UCX hands a mapping out even where, as under -e, no lane goes through it.
  mapped_ = config_.peer_bus_id.empty() && std::ranges::any_of(lanes(), maps_memory);
  for (std::uint32_t sender = 0; sender < keys_.size() && mapped_; ++sender) {
    mapped_ = prefault_if_mapped(sender);
  }
  if (config_.tuning.passive_target && !mapped_ && has_lane("tcp/")) {
    throw Unavailable(kPassiveOverTcp);
  }
  if (config_.tuning.passive_target && is_emulated(endpoint_info())) {
    throw Unavailable(fmt::format(
        "-o: UCX emulates these operations on {} with messages, which the target answers only if "
        "it calls progress; leave -o out",
        join(lanes(), ", ")));
  }
}

// Some commands follow their puts with an atomic operation.
bool Connection::is_emulated(const EndpointInfo& endpoint) const {
  if (config_.counts && endpoint.emulates(Command::add)) return true;
  return !mapped_ && endpoint.emulates(config_.command);
}

// Each key has a mapping of its own, of which a sender uses its part.
bool Connection::prefault_if_mapped(std::uint32_t sender) {
  void* mapping = nullptr;
  if (ucp_rkey_ptr(keys_[sender].data.get(), remote_data_, &mapping) != UCS_OK) return false;
  const std::span region(static_cast<std::byte*>(mapping), config_.remote_bytes);
  const std::uint64_t bytes = config_.remote_sender_bytes;
  host::prefault(region.subspan(0, config_.signal_bytes), config_.note_progress);
  host::prefault(
      config_.one_thread ? region : region.subspan(config_.signal_bytes + sender * bytes, bytes),
      config_.note_progress);
  return true;
}

bool Connection::has_lane(std::string_view start) const {
  return std::ranges::any_of(lanes(),
                             [&](const std::string& lane) { return lane.starts_with(start); });
}

// Empty unless all of the row's operations take the same protocol. The shortest and the longest
// decide, since each protocol has one range of sizes.
std::string Connection::listed_protocol(const EndpointInfo& endpoint) const {
  const std::vector<std::uint64_t>& lengths = config_.lengths;
  std::uint64_t longest = config_.operation_bytes;
  std::uint64_t shortest = longest - (config_.split ? 1 : 0);
  if (lengths.size() > 1 && is_in(config_.command, kPiecewise)) {
    shortest = std::ranges::min(lengths);
  } else if (lengths.size() > 1) {
    shortest = longest = std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0});
  }
  const auto protocol_of = [&](std::uint64_t bytes) {
    const std::uint64_t header =
        config_.command == Command::am ? config_.tuning.header_bytes.value_or(0) : 0;
    return endpoint.protocol({config_.command, bytes + header, ucs_memory_type_names[data_.type()],
                              config_.tuning.issues_iov()});
  };
  const std::string protocol = protocol_of(longest);
  return protocol == protocol_of(shortest) ? protocol : "";
}

Path Connection::one_sided_path(const EndpointInfo& endpoint) const {
  const std::optional<RequestInfo> sampled = sample_.info();
  Path path;
  if (is_emulated(endpoint) || (sampled && sampled->is_emulated())) path.notes = {Note::emulated};

  // Though the peer's memory is mapped, UCX may leave a long copy to the kernel, or to a card.
  if (mapped_ &&
      (!sampled || (!sampled->is_emulated() && std::ranges::all_of(sampled->lanes, maps_memory)))) {
    path.description = "shared memory";
    path.through_cache = !config_.device;
    return path;
  }

  path.lanes = mapped_ ? sampled.value().lanes : endpoint.lanes();
  if (!sampled) {
    path.description = endpoint.emulates(config_.command) ? std::string(kSoftwareEmulation)
                                                          : listed_protocol(endpoint);
  } else if (sampled->lanes == std::vector<std::string>{"cma/memory"}) {
    path.description = "cross-memory attach";
    path.through_cache = true;
  } else if (sampled->is_emulated() ||
             std::ranges::min(config_.lengths) == std::ranges::max(config_.lengths)) {
    path.description = sampled->protocol;
  }
  return path;
}

Path Connection::path() const {
  const EndpointInfo endpoint = endpoint_info();
  Path path = is_in(config_.command, kOneSided)
                  ? one_sided_path(endpoint)
                  : Path{listed_protocol(endpoint), false, endpoint.lanes()};
  if (thread_mode_of(config_) != config_.tuning.thread_mode) {
    path.description += path.description.empty() ? "serialized" : ", serialized";
  }
  return path;
}

std::string Connection::error(std::uint32_t sender) const {
  return fmt::format("UCX reports: {}", ucs_status_string(endpoint_of(sender).error));
}

Port Connection::port(std::uint32_t sender) {
  const Keys& keys = keys_[sender];
  return {endpoint_of(sender).worker,
          endpoint_of(sender).handle,
          memory(),
          data_.type(),
          {remote_data_, keys.data.get()},
          {remote_signals_, (keys.signals ? keys.signals : keys.data).get()},
          &endpoint_of(sender).error,
          config_.tuning.preregistered ? data_.handle() : nullptr,
          config_.one_thread,
          sender == 0 && protocols_in_use() == Protocols::newer ? &sample_ : nullptr};
}

}  // namespace perftest::ucp
