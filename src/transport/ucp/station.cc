#include "transport/ucp/station.h"

#include <fmt/format.h>

namespace perftest::ucp {

std::shared_ptr<Station> Station::obtain(const backend::Needs& needs, const Features& extra) {
  const Features features = all_features(needs, extra);
  std::string key = fmt::format("ucp {} {} {} {} {}", features.mask, needs.senders,
                                static_cast<int>(needs.tuning.thread_mode),
                                needs.tuning.handles_errors, needs.placement);
  for (const auto& [name, value] : features.settings) key += fmt::format(" {}={}", name, value);
  backend::Keepsake* const keepsake = needs.keepsake;
  if (keepsake != nullptr) {
    if (keepsake->key == key) return std::static_pointer_cast<Station>(keepsake->thing);
    *keepsake = {};
  }

  auto station = std::make_shared<Station>();
  station->context = make_context(features, needs.senders > 1);
  station->lines.resize(needs.senders);
  for (Line& line : station->lines) {
    needs.keep_alive();
    if (station->workers.empty() || !needs.one_thread) {
      station->workers.push_back(make_worker(station->context.get(), needs.tuning.thread_mode));
    }
    line.worker = station->workers.back().get();
  }
  if (keepsake != nullptr) *keepsake = {std::move(key), station};
  return station;
}

void Station::connect(std::uint32_t sender, const std::string& address, bool handles_errors) {
  Line& line = lines[sender];
  if (line.endpoint != nullptr && line.peer_address == address) return;
  line.endpoint = make_endpoint(line.worker, address, handles_errors ? &line.error : nullptr);
  line.peer_address = address;
}

}  // namespace perftest::ucp
