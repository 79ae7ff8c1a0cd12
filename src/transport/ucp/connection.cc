#include "transport/ucp/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "core/text.h"
#include "core/units.h"
#include "host/pages.h"

namespace perftest::ucp {
namespace {

// An Address holds the region's start, its packed key, then each worker's address.
enum AddressPart : std::size_t { kStart, kKey, kFirstWorker };

constexpr std::uint64_t kPageBytes = 4096;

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

std::string packed_key(ucp_context_h context, ucp_mem_h region) {
  void* key = nullptr;
  std::size_t bytes = 0;
  require(ucp_rkey_pack(context, region, &key, &bytes), "pack a memory key");
  std::string copy(static_cast<const char*>(key), bytes);
  ucp_rkey_buffer_release(key);
  return copy;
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

// UCX 1.13 names an endpoint's transports only in print, in lines like "# lane[0]: 2:tcp/lo.0 ...".
std::vector<std::string> lanes_of(ucp_ep_h endpoint) {
  char* buffer = nullptr;
  std::size_t bytes = 0;
  std::FILE* stream = ::open_memstream(&buffer, &bytes);
  if (stream == nullptr) return {};
  ucp_ep_print_info(endpoint, stream);
  std::fclose(stream);
  const std::unique_ptr<char, Releaser<std::free>> owner(buffer);

  std::vector<std::string> lanes;
  std::istringstream words(std::string(buffer, bytes));
  for (std::string word; words >> word;) {
    if (!word.starts_with("lane[") || !(words >> word)) continue;
    std::string lane = word.substr(0, word.rfind('.')).substr(word.find(':') + 1);
    if (std::find(lanes.begin(), lanes.end(), lane) == lanes.end()) lanes.push_back(lane);
  }
  return lanes;
}

}  // namespace

Connection::Connection(const transport::Needs& needs)
    : needs_(needs), context_(make_context(needs)), channels_(needs.senders) {
  allocate();
  for (Channel& channel : channels_) {
    needs_.keep_alive();
    channel.worker = make_worker(context_.get());
  }
}

// Only memory that UCX allocates can be mapped by a peer on the same host.
void Connection::allocate() {
  ucp_mem_map_params_t parameters{};
  parameters.field_mask = UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS;
  parameters.length = needs_.local_bytes + kPageBytes;
  parameters.flags = UCP_MEM_MAP_ALLOCATE;
  ucp_mem_h region = nullptr;
  require(ucp_mem_map(context_.get(), &parameters, &region),
          "allocate " + format_rough_size(parameters.length));
  region_ = Memory(region, Unmapper{context_.get()});

  ucp_mem_attr_t attributes{};
  attributes.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;
  require(ucp_mem_query(region, &attributes), "locate its allocation");
  std::size_t space = parameters.length;
  local_ = static_cast<std::byte*>(
      std::align(kPageBytes, needs_.local_bytes, attributes.address, space));
}

transport::Address Connection::address() const {
  transport::Address address{std::to_string(reinterpret_cast<std::uintptr_t>(local_)),
                             packed_key(context_.get(), region_.get())};
  for (const Channel& channel : channels_) address.push_back(address_of(channel.worker.get()));
  return address;
}

void Connection::connect(const transport::Address& peer) {
  if (peer.size() != kFirstWorker + channels_.size() ||
      !(std::istringstream(peer[kStart]) >> remote_)) {
    throw std::runtime_error("the peer sent a malformed ucp address");
  }
  for (std::size_t sender = 0; sender < channels_.size(); ++sender) {
    needs_.keep_alive();
    Channel& channel = channels_[sender];
    channel.endpoint = make_endpoint(channel.worker.get(), peer[kFirstWorker + sender]);
    ucp_rkey_h key = nullptr;
    require(ucp_ep_rkey_unpack(channel.endpoint, peer[kKey].data(), &key),
            "unpack the peer's memory key");
    channel.key.reset(key);

    void* mapping = nullptr;
    mapped_ = ucp_rkey_ptr(key, remote_, &mapping) == UCS_OK;
    if (mapped_) {
      // Each key has a mapping of its own.
      const std::uint64_t bytes = needs_.remote_sender_bytes;
      host::prefault({static_cast<std::byte*>(mapping) + sender * bytes, bytes}, needs_.keep_alive);
    }
  }
}

transport::Path Connection::path() const {
  if (mapped_) return {"shared memory", true};
  return {join(lanes_of(channels_.front().endpoint), ", "), false};
}

std::string Connection::error(std::uint32_t sender) const {
  return fmt::format("UCX reports: {}", ucs_status_string(channels_[sender].error));
}

Port Connection::port(std::uint32_t sender) {
  Channel& channel = channels_[sender];
  return {channel.worker.get(), channel.endpoint, channel.key.get(), local_, remote_,
          &channel.error};
}

}  // namespace perftest::ucp
