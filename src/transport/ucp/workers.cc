#include "transport/ucp/workers.h"

#include <fmt/format.h>

namespace perftest::ucp {

ThreadMode thread_mode_of(const device::ConnectionConfig& config) {
  const bool has_other_threads = config.senders > 1 || config.one_thread;
  const ThreadMode asked = config.tuning.thread_mode;
  return asked == ThreadMode::single && has_other_threads ? ThreadMode::serialized : asked;
}

std::shared_ptr<Workers> Workers::obtain(const device::ConnectionConfig& config,
                                         const Features& extra) {
  const Features features = all_features(config, extra);
  std::string key =
      fmt::format("ucp {} {} {} {} {} {} {}", features.mask, config.senders,
                  static_cast<int>(thread_mode_of(config)), config.tuning.handles_errors,
                  config.tuning.fails_over, config.is_own_peer, config.placement);
  for (const auto& [name, value] : features.settings) key += fmt::format(" {}={}", name, value);
  device::ConnectionCache* const cache = config.cache;
  if (cache != nullptr) {
    if (cache->key == key) return std::static_pointer_cast<Workers>(cache->value);
    *cache = {};
  }

  auto workers = std::make_shared<Workers>();
  workers->context = make_context(features, config.senders > 1);
  workers->endpoints.resize(config.senders);
  for (Endpoint& endpoint : workers->endpoints) {
    config.note_progress();
    if (workers->workers.empty() || !config.one_thread) {
      workers->workers.push_back(make_worker(workers->context.get(), thread_mode_of(config)));
    }
    endpoint.worker = workers->workers.back().get();
  }
  if (cache != nullptr) *cache = {std::move(key), workers};
  return workers;
}

void Workers::connect(std::uint32_t sender, const std::string& address, const Tuning& tuning) {
  Endpoint& endpoint = endpoints[sender];
  if (endpoint.handle != nullptr && endpoint.peer_address == address) return;
  endpoint.handle =
      make_endpoint(endpoint.worker, address, tuning.handles_errors ? &endpoint.error : nullptr,
                    tuning.fails_over);
  endpoint.peer_address = address;
}

}  // namespace perftest::ucp
