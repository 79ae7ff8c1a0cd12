#include "support/thread_ranks.h"

#include <map>

#include "bootstrap/loopback.h"

namespace perftest::test {
namespace {

// A loopback to each other rank.
class ThreadRank final : public bootstrap::Bootstrap {
 public:
  ThreadRank(int rank, int size) : rank_(rank), size_(size) {}

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void send(int peer, std::string_view message, std::chrono::nanoseconds timeout) override {
    ends.at(peer)->send(peer, message, timeout);
  }
  std::optional<std::string> receive(int peer, std::chrono::nanoseconds patience) override {
    return ends.at(peer)->receive(peer, patience);
  }

  std::map<int, std::unique_ptr<Bootstrap>> ends;

 private:
  int rank_;
  int size_;
};

}  // namespace

std::vector<std::unique_ptr<bootstrap::Bootstrap>> make_thread_ranks(int size) {
  std::vector<std::unique_ptr<bootstrap::Bootstrap>> ranks;
  for (int rank = 0; rank < size; ++rank) {
    auto newest = std::make_unique<ThreadRank>(rank, size);
    for (const auto& earlier : ranks) {
      auto [one, other] = bootstrap::make_loopback();
      static_cast<ThreadRank&>(*earlier).ends[rank] = std::move(one);
      newest->ends[earlier->rank()] = std::move(other);
    }
    ranks.push_back(std::move(newest));
  }
  return ranks;
}

}  // namespace perftest::test
