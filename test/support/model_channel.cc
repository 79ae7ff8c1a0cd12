#include "support/model_channel.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "support/fake_clock.h"

namespace perftest::test {

void ModelChannel::post_data(std::uint64_t bytes, Landing land, ModelRequest& request, bool awaits,
                             Landing dropped) {
  const std::uint64_t index = posted_++;
  const auto from = [&](std::optional<std::uint64_t> first) { return first && index >= *first; };
  if (model.cost.count() > 0) std::this_thread::sleep_for(model.cost);
  if (model.fake_cost.count() > 0) FakeClockGroup::advance(model.fake_cost);
  request.failed = request.failed || from(model.fail_from);
  if (from(model.stick_from)) ++request.unfinished;
  const auto due = std::chrono::steady_clock::now() + model.delay;
  if (from(model.drop_from) || model.drop_only == index) {
    if (dropped) flights_.push_back({std::move(dropped), epoch_, due});
    return;
  }
  request.unfinished += awaits ? 1 : 0;
  const auto count_and_land = [this, bytes, awaits, land = std::move(land), &request] {
    ++model.delivered_messages;
    model.delivered_bytes += bytes;
    land();
    if (awaits) --request.unfinished;
  };
  flights_.push_back({count_and_land, epoch_, due});
}

void ModelChannel::post_signal(Landing land) { flights_.push_back({std::move(land), epoch_, {}}); }

void ModelChannel::copy(std::byte* to, const std::byte* from, std::uint64_t bytes) const {
  if (bytes == 0) return;
  std::memcpy(to, from, bytes - 1);
  if (flips_ && model.flip_offset) to[*model.flip_offset] ^= std::byte{0x10};
  __atomic_store_n(reinterpret_cast<std::uint8_t*>(to + bytes - 1),
                   static_cast<std::uint8_t>(from[bytes - 1]), __ATOMIC_RELEASE);
}

void ModelChannel::arrive(std::vector<std::byte> data) {
  const std::lock_guard lock(mutex_);
  arrived_.push_back(std::move(data));
}

void ModelChannel::expect(std::byte* destination, ModelRequest& request) {
  ++request.unfinished;
  receives_.emplace_back(destination, &request);
}

bool ModelChannel::progress() {
  const bool delivered = deliver_one();
  return match() || delivered;
}

bool ModelChannel::deliver_one() {
  if (flights_.empty()) return false;
  const auto in_first_epoch = [&](const Flight& each) {
    return each.epoch == flights_.front().epoch;
  };
  const auto newest = std::partition_point(flights_.begin(), flights_.end(), in_first_epoch) - 1;
  if (std::chrono::steady_clock::now() < newest->due) return false;
  newest->land();
  flights_.erase(newest);
  return true;
}

bool ModelChannel::match() {
  if (receives_.empty()) return false;
  const std::lock_guard lock(mutex_);
  const std::size_t count = std::min(receives_.size(), arrived_.size());
  for (std::size_t i = count; i-- > 0;) {
    std::copy(arrived_[i].begin(), arrived_[i].end(), receives_[i].first);
    --receives_[i].second->unfinished;
  }
  receives_.erase(receives_.begin(), receives_.begin() + static_cast<std::ptrdiff_t>(count));
  arrived_.erase(arrived_.begin(), arrived_.begin() + static_cast<std::ptrdiff_t>(count));
  return count > 0;
}

}  // namespace perftest::test
