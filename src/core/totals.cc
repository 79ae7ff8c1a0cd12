#include "core/totals.h"

#include <stdexcept>

namespace perftest {

void add_checked(std::uint64_t& sum, std::uint64_t count, std::uint64_t each) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(count, each, &product) || __builtin_add_overflow(sum, product, &sum)) {
    throw std::runtime_error("the totals no longer fit into 64 bits; run for less long");
  }
}

void add_traffic(Totals& sum, const Totals& more) {
  add_checked(sum.messages, more.messages);
  add_checked(sum.bytes, more.bytes);
  sum.flops += more.flops;
  sum.latencies.pool(more.latencies);
}

}  // namespace perftest
