// One sender's way to the peer in the model transport.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "support/model_transport.h"

namespace perftest::test {

struct ModelRequest {
  std::uint32_t unfinished = 0;
  bool flushing = false;
  bool failed = false;
};

class ModelChannel {
 public:
  using Landing = std::function<void()>;

  ModelChannel(Model& its_model, bool flips) : model(its_model), flips_(flips) {}

  // An operation that the model's faults apply to. One that is dropped lands as `dropped`, if
  // given. The request stays unfinished until then if it `awaits` that.
  void post_data(std::uint64_t bytes, Landing land, ModelRequest& request, bool awaits,
                 Landing dropped = {});
  void post_signal(Landing land);
  void fence() { ++epoch_; }
  bool empty() const { return flights_.empty(); }

  // The last byte goes last.
  void copy(std::byte* to, const std::byte* from, std::uint64_t bytes) const;

  // The receiving end, which the peer's thread fills. A message that was dropped has no data.
  void arrive(std::vector<std::byte> data);
  void expect(std::byte* destination, ModelRequest& request);
  std::atomic<std::uint64_t> tokens{0};

  bool progress();

  Model& model;

 private:
  struct Flight {
    Landing land;
    std::uint64_t epoch;
    std::chrono::steady_clock::time_point due;
  };

  bool deliver_one();
  bool match();

  bool flips_;
  std::uint64_t posted_ = 0;
  std::uint64_t epoch_ = 0;
  std::deque<Flight> flights_;
  std::deque<std::pair<std::byte*, ModelRequest*>> receives_;
  std::mutex mutex_;
  std::deque<std::vector<std::byte>> arrived_;
};

}  // namespace perftest::test
