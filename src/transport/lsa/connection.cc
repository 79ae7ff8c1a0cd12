#include "transport/lsa/connection.h"

#include <stdexcept>

#include "device/layout.h"

namespace perftest::lsa {
namespace {

bool shares_only_signals(const device::ConnectionConfig& config, Role role) {
  return role == Role::initiator && !config.target_moves_data;
}

}  // namespace

Connection::Connection(const device::ConnectionConfig& config)
    : config_(config),
      candidates_(candidates_for(config.operation_bytes)),
      method_(candidates_.front()),
      shared_(shares_only_signals(config, config.role) ? config.signal_bytes : config.local_bytes) {
  if (shares_only_signals(config, config.role)) own_.emplace(config.local_bytes);
}

void Connection::connect(const device::Address& peer) {
  if (peer.size() != 1) throw std::runtime_error("the peer sent a malformed lsa address");
  const bool maps_only_signals = shares_only_signals(config_, device::other(config_.role));
  remote_.emplace(peer.front(), maps_only_signals ? config_.signal_bytes : config_.remote_bytes);
  host::prefault(remote_->bytes(), config_.note_progress);
  port_ = {memory(), remote_->bytes().data(), copy_function(method_)};
}

void Connection::use_routine(std::uint32_t routine) {
  method_ = candidates_.at(routine);
  port_.copy = copy_function(method_);
}

Path Connection::path() const {
  return {"shared memory, " + describe(method_), method_ != CopyMethod::non_temporal};
}

}  // namespace perftest::lsa
