#include "support/lane_platform.h"

#include <stdexcept>

namespace perftest::test {

thread_local Lane* Lane::current = nullptr;

std::uint64_t Gathering::first(bool is_first, std::uint64_t value) {
  if (is_first) word = value;
  sync();
  value = word;
  sync();
  return value;
}

bool Gathering::any(bool value) {
  word = 0;
  sync();
  if (value) word = 1;
  return first(false, 0) != 0;
}

void Lane::buffer(void* to, const void* from, std::size_t bytes) {
  if (reinterpret_cast<std::uintptr_t>(to) % bytes != 0) throw std::logic_error("misaligned store");
  Store& store = buffered[static_cast<std::byte*>(to)];
  std::memcpy(&store.value, from, bytes);
  store.bytes = bytes;
}

void Lane::commit() {
  if (buffered.empty()) return;
  // Gives a leader that does not wait for this lane every chance to overtake it.
  if (thread_index == 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (const auto& [to, store] : buffered) {
    std::memcpy(to, &store.value, store.bytes);
    fenced_bytes += store.bytes;
  }
  buffered.clear();
}

void LanePlatform::widen(std::uint64_t* least, std::uint64_t* most, std::uint64_t value) {
  const std::atomic_ref low(*least);
  const std::atomic_ref high(*most);
  for (std::uint64_t seen = low; value < seen && !low.compare_exchange_weak(seen, value);) {
  }
  for (std::uint64_t seen = high; value > seen && !high.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace perftest::test
