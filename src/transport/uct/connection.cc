#include "transport/uct/connection.h"

#include <fmt/format.h>

#include <sstream>

#include "core/errors.h"
#include "core/units.h"
#include "host/pages.h"
#include "transport/uct/layouts.h"

namespace perftest::uct {
namespace {

// An Address holds the transport's name, the region's start and key, then each interface's parts.
enum AddressPart : std::size_t { kTransport, kStart, kKey, kFirstInterface };

}  // namespace

Connection::Connection(const device::ConnectionConfig& config) : config_(config) {
  open_first_that_fits();
  if (resource_.transport == "self" && !config.is_own_peer &&
      (!config.peer_is_thread || config.command == Command::am)) {
    throw Unavailable("-x self reaches no other interface; it runs one-sided tests under -l");
  }
  if (config.tuning.passive_target && resource_.transport == "tcp") {
    throw Unavailable(ucp::kPassiveOverTcp);
  }
  while (channels_.size() < config.senders) {
    config.note_progress();
    channels_.emplace_back(resource_, config_);
  }
  if (config.command == Command::am) {
    for (Channel& channel : channels_) channel.messages.set_handlers(channel.interface.handle());
  }
  allocate();
}

Connection::~Connection() {
  channels_.clear();
  if (key_) uct_rkey_release(resource_.component, &*key_);
  if (memory_) uct_iface_mem_free(&*memory_);
}

void Connection::open_first_that_fits() {
  std::string first_reason;
  for (const Resource& resource : find_resources(config_)) {
    try {
      resource_ = resource;
      const uct_iface_attr_t& attributes =
          channels_.emplace_back(resource, config_).interface.attributes();
      layout_ = choose_layout(attributes, config_);
      if (config_.command != Command::am) signal_layout_ = signal_layout(attributes);
      return;
    } catch (const Unavailable& misfit) {
      channels_.clear();
      if (first_reason.empty())
        first_reason = fmt::format("{}: {}", resource.name(), misfit.what());
    }
  }
  throw Unavailable(first_reason);
}

// The sources of signals follow the region.
void Connection::allocate() {
  const std::size_t bytes =
      config_.local_bytes + sizeof(std::uint64_t) * config_.senders * config_.sender_requests;
  std::size_t space = bytes + kPageBytes;
  unsigned flags = UCT_MD_MEM_ACCESS_ALL;
  if (config_.tuning.nonblocking) flags |= UCT_MD_MEM_FLAG_NONBLOCK;
  uct_allocated_memory_t memory{};
  ucp::require(
      uct_iface_mem_alloc(channels_.front().interface.handle(), space, flags, "perftest", &memory),
      "allocate " + format_rough_size(space));
  memory_ = memory;
  start_ = static_cast<std::byte*>(std::align(kPageBytes, bytes, memory.address, space));
}

std::string Connection::packed_key() const {
  uct_md_attr_t attributes{};
  ucp::require(uct_md_query(resource_.domain.get(), &attributes), "describe its memory domain");
  if (config_.command == Command::am || (attributes.cap.flags & UCT_MD_FLAG_NEED_RKEY) == 0 ||
      memory_->memh == UCT_MEM_HANDLE_NULL) {
    return {};
  }
  std::string key(attributes.rkey_packed_size, '\0');
  ucp::require(uct_md_mkey_pack(resource_.domain.get(), memory_->memh, key.data()),
               "pack a memory key");
  return key;
}

device::Address Connection::address() const {
  device::Address address{resource_.transport,
                          std::to_string(reinterpret_cast<std::uintptr_t>(start_)), packed_key()};
  for (const Channel& channel : channels_) channel.interface.append_address(address);
  return address;
}

void Connection::connect(const device::Address& peer) {
  const device::Address own = address();
  if (peer.size() != own.size() || !(std::istringstream(peer[kStart]) >> remote_)) {
    throw std::runtime_error("the peer sent a malformed uct address");
  }
  if (peer[kTransport] != resource_.transport || peer[kKey].size() != own[kKey].size()) {
    throw Unavailable("the two ranks have opened different transports; name one with -x");
  }
  // UCT's transport "self" reaches only the sender's own interface, but through that any memory of
  // the process.
  const device::Address& reached = resource_.transport == "self" ? own : peer;
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    config_.note_progress();
    channels_[i].interface.connect(&reached[kFirstInterface + i * Interface::kAddressParts]);
  }
  if (peer[kKey].empty()) return;

  uct_rkey_bundle_t key{};
  ucp::require(uct_rkey_unpack(resource_.component, peer[kKey].data(), &key),
               "unpack the peer's memory key");
  key_ = key;
  uct_md_attr_t attributes{};
  ucp::require(uct_md_query(resource_.domain.get(), &attributes), "describe its memory domain");
  void* mapping = nullptr;
  mapped_ = resource_.device == "memory" && (attributes.cap.flags & UCT_MD_FLAG_ALLOC) != 0 &&
            uct_rkey_ptr(resource_.component, &key, remote_, &mapping) == UCS_OK;
  if (mapped_)
    host::prefault({static_cast<std::byte*>(mapping), config_.remote_bytes}, config_.note_progress);
}

Path Connection::path() const {
  // Over TCP, the target's UCX worker reads a put from the socket and stores it.
  const bool is_emulated = resource_.transport == "tcp" && is_in(config_.command, kOneSided);
  return {.description = std::string(kLayoutNames.at(static_cast<std::size_t>(layout_))),
          .through_cache = config_.command != Command::am && resource_.device.starts_with("memory"),
          .lanes = {resource_.name()},
          .may_stripe = false,
          .notes = is_emulated ? std::vector{Note::emulated} : std::vector<Note>()};
}

std::string Connection::error(std::uint32_t sender) const {
  return fmt::format("UCX reports: {}", ucs_status_string(channels_[sender].error));
}

PortBase Connection::base_of(std::uint32_t sender) {
  Channel& channel = channels_[sender];
  return {channel.interface.worker(),
          channel.interface.endpoint(),
          &channel.error,
          start_,
          memory_->memh,
          layout_,
          &config_,
          channel.list.data()};
}

RmaPort Connection::rma_port(std::uint32_t sender) {
  auto* signal_values = reinterpret_cast<std::uint64_t*>(start_ + config_.local_bytes);
  return {base_of(sender), remote_, key_ ? key_->rkey : 0, signal_layout_,
          signal_values + std::size_t{sender} * config_.sender_requests};
}

AmPort Connection::am_port(std::uint32_t sender) {
  const Tuning& tuning = config_.tuning;
  return {base_of(sender), &channels_[sender].messages,
          config_.pattern == Pattern::stream ? tuning.am_window : 0,
          tuning.header_bytes.value_or(kShortHeaderBytes), tuning.copies_am};
}

}  // namespace perftest::uct
