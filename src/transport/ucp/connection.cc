#include "transport/ucp/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "core/text.h"
#include "host/pages.h"

namespace perftest::ucp {
namespace {

// An Address holds the start and packed key of both regions, then each worker's address.
enum AddressPart : std::size_t { kData, kDataKey, kSignals, kSignalKey, kFirstWorker };

Worker make_worker(ucp_context_h context) {
  ucp_worker_params_t parameters{};
  parameters.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE;
  parameters.thread_mode = UCS_THREAD_MODE_SERIALIZED;
  ucp_worker_h worker = nullptr;
  require(ucp_worker_create(context, &parameters, &worker), "create a worker");
  return Worker(worker);
}

std::string address_of(ucp_worker_h worker) {
  ucp_address_t* address = nullptr;
  std::size_t bytes = 0;
  require(ucp_worker_get_address(worker, &address, &bytes), "get a worker's address");
  std::string copy(reinterpret_cast<const char*>(address), bytes);
  ucp_worker_release_address(worker, address);
  return copy;
}

RemoteKey unpack_key(ucp_ep_h endpoint, const std::string& packed) {
  ucp_rkey_h key = nullptr;
  require(ucp_ep_rkey_unpack(endpoint, packed.data(), &key), "unpack the peer's memory key");
  return RemoteKey(key);
}

ucp_ep_h make_endpoint(ucp_worker_h worker, const std::string& address) {
  // Asking for error handling would rule out UCX's shared memory. The bootstrap notices a lost
  // peer.
  ucp_ep_params_t parameters{};
  parameters.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  parameters.address = reinterpret_cast<const ucp_address_t*>(address.data());
  ucp_ep_h endpoint = nullptr;
  require(ucp_ep_create(worker, &parameters, &endpoint),
          "reach the peer (see UCX_TLS and UCX_NET_DEVICES)");
  return endpoint;
}

}  // namespace

Connection::Connection(const transport::Needs& needs, const Features& features)
    : needs_(needs),
      context_(make_context(needs, features)),
      data_(needs.device ? Region(context_.get(), needs)
                         : Region(context_.get(), needs.local_bytes)),
      channels_(needs.senders) {
  if (needs.region_on_gpu() && !needs.issues_on_gpu)
    signals_.emplace(context_.get(), needs.signal_bytes);
  for (Channel& channel : channels_) {
    needs_.keep_alive();
    if (workers_.empty() || !needs.one_thread) workers_.push_back(make_worker(context_.get()));
    channel.worker = workers_.back().get();
  }
}

transport::Address Connection::address() const {
  transport::Address address;
  for (const Region* region : {&data_, &signal_region()}) {
    address.push_back(std::to_string(reinterpret_cast<std::uintptr_t>(region->start())));
    address.push_back(region->packed_key());
  }
  for (const Channel& channel : channels_) address.push_back(address_of(channel.worker));
  return address;
}

void Connection::connect(const transport::Address& peer) {
  if (peer.size() != kFirstWorker + channels_.size() ||
      !(std::istringstream(peer[kData]) >> remote_data_) ||
      !(std::istringstream(peer[kSignals]) >> remote_signals_)) {
    throw std::runtime_error("the peer sent a malformed ucp address");
  }
  for (std::uint32_t sender = 0; sender < channels_.size(); ++sender) {
    needs_.keep_alive();
    Channel& channel = channels_[sender];
    channel.endpoint = make_endpoint(channel.worker, peer[kFirstWorker + sender]);
    channel.data_key = unpack_key(channel.endpoint, peer[kDataKey]);
    if (remote_signals_ != remote_data_)
      channel.signal_key = unpack_key(channel.endpoint, peer[kSignalKey]);
    if (needs_.peer_bus_id.empty()) prefault_if_mapped(sender);
  }
}

// Each key has a mapping of its own, of which a sender uses its part.
void Connection::prefault_if_mapped(std::uint32_t sender) {
  void* mapping = nullptr;
  mapped_ = ucp_rkey_ptr(channels_[sender].data_key.get(), remote_data_, &mapping) == UCS_OK;
  if (!mapped_) return;
  const std::span region(static_cast<std::byte*>(mapping), needs_.remote_bytes);
  const std::uint64_t bytes = needs_.remote_sender_bytes;
  host::prefault(region.subspan(0, needs_.signal_bytes), needs_.keep_alive);
  host::prefault(
      needs_.one_thread ? region : region.subspan(needs_.signal_bytes + sender * bytes, bytes),
      needs_.keep_alive);
}

transport::Path Connection::path() const {
  if (mapped_) return {"shared memory", !needs_.device};
  return {lanes(), false};
}

// UCX 1.13 names them only in print, in lines like "# lane[0]: 2:tcp/lo.0 ...".
std::string Connection::lanes() const {
  std::istringstream words(
      capture([&](std::FILE* stream) { ucp_ep_print_info(channels_.front().endpoint, stream); }));
  std::vector<std::string> lanes;
  for (std::string word; words >> word;) {
    if (!word.starts_with("lane[") || !(words >> word)) continue;
    std::string lane = word.substr(0, word.rfind('.')).substr(word.find(':') + 1);
    if (std::find(lanes.begin(), lanes.end(), lane) == lanes.end()) lanes.push_back(lane);
  }
  return join(lanes, ", ");
}

std::string Connection::error(std::uint32_t sender) const {
  return fmt::format("UCX reports: {}", ucs_status_string(channels_[sender].error));
}

Port Connection::port(std::uint32_t sender) {
  Channel& channel = channels_[sender];
  const RemoteKey& signal_key = channel.signal_key ? channel.signal_key : channel.data_key;
  return {channel.worker,
          channel.endpoint,
          memory(),
          data_.type(),
          {remote_data_, channel.data_key.get()},
          {remote_signals_, signal_key.get()},
          &channel.error,
          needs_.one_thread};
}

}  // namespace perftest::ucp
