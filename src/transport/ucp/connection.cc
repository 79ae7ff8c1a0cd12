#include "transport/ucp/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "core/errors.h"
#include "host/pages.h"

namespace perftest::ucp {
namespace {

// An Address holds the start and packed key of both regions, then each worker's address.
enum AddressPart : std::size_t { kData, kDataKey, kSignals, kSignalKey, kFirstWorker };

RemoteKey unpack_key(ucp_ep_h endpoint, const std::string& packed) {
  ucp_rkey_h key = nullptr;
  require(ucp_ep_rkey_unpack(endpoint, packed.data(), &key), "unpack the peer's memory key");
  return RemoteKey(key);
}

}  // namespace

Connection::Connection(const backend::Needs& needs, const Features& features)
    : needs_(needs),
      station_(Station::obtain(needs, features)),
      context_(station_->context),
      data_(needs.device ? Region(context_.get(), needs)
                         : Region(context_.get(), needs.local_bytes, needs.tuning.nonblocking)),
      keys_(needs.senders) {
  if (needs.region_on_gpu() && !needs.issues_on_gpu) {
    signals_.emplace(context_.get(), needs.signal_bytes, false);
  }
}

void Connection::leave_station() {
  keys_.clear();
  station_.reset();
}

backend::Address Connection::address() const {
  backend::Address address;
  for (const Region* region : {&data_, &signal_region()}) {
    address.push_back(std::to_string(reinterpret_cast<std::uintptr_t>(region->start())));
    address.push_back(region->packed_key());
  }
  for (const Station::Line& each : station_->lines) address.push_back(address_of(each.worker));
  return address;
}

void Connection::connect(const backend::Address& peer) {
  if (peer.size() != kFirstWorker + keys_.size() ||
      !(std::istringstream(peer[kData]) >> remote_data_) ||
      !(std::istringstream(peer[kSignals]) >> remote_signals_)) {
    throw std::runtime_error("the peer sent a malformed ucp address");
  }
  for (std::uint32_t sender = 0; sender < keys_.size(); ++sender) {
    needs_.keep_alive();
    station_->connect(sender, peer[kFirstWorker + sender], needs_.tuning.handles_errors);
    if (is_in(needs_.command, kTwoSided)) continue;
    keys_[sender].data = unpack_key(line(sender).endpoint, peer[kDataKey]);
    if (remote_signals_ != remote_data_) {
      keys_[sender].signals = unpack_key(line(sender).endpoint, peer[kSignalKey]);
    }
  }
  if (is_in(needs_.command, kTwoSided)) return;

  // UCX hands a mapping out even where, as under -e, no lane goes through it.
  const std::string used = lanes();
  const auto has_lane = [&](const char* name) { return used.find(name) != std::string::npos; };
  mapped_ = needs_.peer_bus_id.empty() &&
            std::ranges::any_of(std::array{"posix/", "sysv/", "xpmem/", "self/"}, has_lane);
  for (std::uint32_t sender = 0; sender < keys_.size() && mapped_; ++sender) {
    mapped_ = prefault_if_mapped(sender);
  }
  if (needs_.tuning.passive_target && !mapped_ && has_lane("tcp/")) {
    throw Unavailable(kPassiveOverTcp);
  }
}

// Each key has a mapping of its own, of which a sender uses its part.
bool Connection::prefault_if_mapped(std::uint32_t sender) {
  void* mapping = nullptr;
  if (ucp_rkey_ptr(keys_[sender].data.get(), remote_data_, &mapping) != UCS_OK) return false;
  const std::span region(static_cast<std::byte*>(mapping), needs_.remote_bytes);
  const std::uint64_t bytes = needs_.remote_sender_bytes;
  host::prefault(region.subspan(0, needs_.signal_bytes), needs_.keep_alive);
  host::prefault(
      needs_.one_thread ? region : region.subspan(needs_.signal_bytes + sender * bytes, bytes),
      needs_.keep_alive);
  return true;
}

backend::Path Connection::path() const {
  if (mapped_) return {"shared memory", !needs_.device};
  return {lanes(), false};
}

std::string Connection::error(std::uint32_t sender) const {
  return fmt::format("UCX reports: {}", ucs_status_string(line(sender).error));
}

Port Connection::port(std::uint32_t sender) {
  const Keys& keys = keys_[sender];
  return {line(sender).worker,
          line(sender).endpoint,
          memory(),
          data_.type(),
          {remote_data_, keys.data.get()},
          {remote_signals_, (keys.signals ? keys.signals : keys.data).get()},
          &line(sender).error,
          needs_.tuning.preregistered ? data_.handle() : nullptr,
          needs_.one_thread};
}

}  // namespace perftest::ucp
