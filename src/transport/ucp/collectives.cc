#include "transport/ucp/collectives.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "core/units.h"
#include "transport/ucp/context.h"
#include "transport/ucp/region.h"
#include "transport/ucp/request.h"
#include "transport/ucp/worker.h"

namespace perftest::ucp {
namespace {

// An endpoint to every other rank. A rank's messages have its number as their tag, and so are
// matched in order.
class FullMesh : public device::CollectiveCall {
 public:
  explicit FullMesh(const device::CollectiveConfig& config)
      : own(static_cast<std::size_t>(config.connection.rank)),
        ranks(static_cast<std::size_t>(config.ranks)),
        piece_bytes(config.spec.size_bytes),
        throw_if_stopped_(config.connection.throw_if_stopped),
        note_progress_(config.connection.note_progress),
        endpoints_(ranks),
        context_(make_context(all_features(config.connection, {}), false)),
        worker_(make_worker(context_.get(), ThreadMode::serialized)) {}

  device::Address address() const override { return {address_of(worker_.get())}; }

  // The addresses go round the ring: each rank passes on what it got from the one before.
  void connect(const device::Address& next) override {
    if (ranks == 1) return;
    endpoints_[after(1)] = make_endpoint(worker_.get(), next.at(0), nullptr);
    std::string passed = address_of(worker_.get());
    for (std::size_t step = 1; step + 1 < ranks; ++step) {
      sent_length_ = passed.size();
      post(after(1), &sent_length_, sizeof sent_length_, before(1), &received_length_,
           sizeof received_length_);
      await();
      sent_address_ = std::move(passed);
      received_address_.resize(received_length_);
      post(after(1), sent_address_.data(), sent_length_, before(1), received_address_.data(),
           received_length_);
      await();
      passed = received_address_;
      endpoints_[before(step)] = make_endpoint(worker_.get(), passed, nullptr);
      note_progress_();
    }
    barrier();
  }

  // Every endpoint carries a message, so none is left to be connected in a timed call.
  void barrier() override {
    for (std::size_t step = 1; step < ranks; ++step) {
      post(after(step), nullptr, 0, before(step), nullptr, 0);
    }
    await();
  }

  Path path() const override {
    if (ranks == 1) return {"a copy"};
    const EndpointInfo endpoint = info_of(endpoints_[after(1)]);
    const std::string protocol = endpoint.protocol({Command::tag, piece_bytes});
    return {.description = protocol.empty() ? "to each rank" : protocol + ", to each rank",
            .lanes = endpoint.lanes()};
  }

 protected:
  std::size_t after(std::size_t steps) const { return (own + steps) % ranks; }
  std::size_t before(std::size_t steps) const { return (own + ranks - steps) % ranks; }

  ucp_context_h context() const { return context_.get(); }

  void post(std::size_t to, const void* source, std::uint64_t sent_bytes, std::size_t from,
            void* destination, std::uint64_t received_bytes,
            ucs_memory_type_t type = UCS_MEMORY_TYPE_HOST) {
    ucp_request_param_t parameters;
    request_.describe(parameters, type);
    request_.track(ucp_tag_send_nbx(endpoints_[to], source, sent_bytes, own, &parameters), &error_);
    parameters.cb.recv = Request::on_receipt;
    request_.track(ucp_tag_recv_nbx(worker_.get(), destination, received_bytes, from, ~ucp_tag_t{0},
                                    &parameters),
                   &error_);
  }

  // Waits for all that has been posted.
  void await() {
    constexpr std::uint64_t kLongWaitPolls = 1 << 10;
    unsigned events = 0;
    for (std::uint64_t polls = 1;
         error_ == UCS_OK && request_.test(&error_) == kernel::Status::pending; ++polls) {
      events |= ucp_worker_progress(worker_.get());
      if (polls % kLongWaitPolls != 0) continue;
      std::this_thread::yield();
      std::exchange(events, 0) != 0 ? note_progress_() : throw_if_stopped_();
    }
    if (error_ != UCS_OK) require(error_, "exchange messages with the other ranks");
  }

  const std::size_t own;
  const std::size_t ranks;
  const std::uint64_t piece_bytes;
  // Declared before the UCX worker, like all memory that a pending operation may refer to.
  std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(ranks);
  std::vector<float> partial_sums;

 private:
  std::function<void()> throw_if_stopped_;
  std::function<void()> note_progress_;
  std::uint64_t sent_length_ = 0;
  std::uint64_t received_length_ = 0;
  std::string sent_address_;
  std::string received_address_;
  ucs_status_t error_ = UCS_OK;
  Request request_;
  std::vector<ucp_ep_h> endpoints_;
  Context context_;
  Worker worker_;
};

// Each rank sends to all others at once.
class DirectExchange : public FullMesh {
 public:
  explicit DirectExchange(const device::CollectiveConfig& config)
      : FullMesh(config),
        memory_type(memory_type_of(context(), config.connection)),
        device_(config.connection.device) {}

 protected:
  // Rank i gets `length` bytes from `source` + i * `step`, and its own land at `all` + i *
  // `length`.
  void exchange(const std::byte* source, std::uint64_t step, std::byte* all, std::uint64_t length,
                ucs_memory_type_t type) {
    const std::byte* own_source = source + own * step;
    std::byte* own_piece = all + own * length;
    if (own_piece != own_source && type == UCS_MEMORY_TYPE_HOST) {
      std::memcpy(own_piece, own_source, length);
    } else if (own_piece != own_source) {
      device_->copy(own_piece, own_source, length);
    }
    for (std::size_t distance = 1; distance < ranks; ++distance) {
      post(after(distance), source + after(distance) * step, length, before(distance),
           all + before(distance) * length, length, type);
    }
    await();
  }

  const ucs_memory_type_t memory_type;  // of the row's buffers

 private:
  std::shared_ptr<gpu::Device> device_;
};

// Under --with-counts, every rank's count is gathered first.
class Allgather final : public DirectExchange {
 public:
  explicit Allgather(const device::CollectiveConfig& config)
      : DirectExchange(config), with_counts_(config.spec.with_counts) {}

  void run(const device::Calls& calls) override {
    calls.each([this](const std::byte* source, std::byte* result) {
      if (with_counts_) {
        exchange(reinterpret_cast<const std::byte*>(&piece_bytes), 0,
                 reinterpret_cast<std::byte*>(counts.data()), sizeof piece_bytes,
                 UCS_MEMORY_TYPE_HOST);
      }
      exchange(source, 0, result, piece_bytes, memory_type);
    });
  }

 private:
  bool with_counts_;
};

class Alltoall final : public DirectExchange {
 public:
  using DirectExchange::DirectExchange;

  void run(const device::Calls& calls) override {
    calls.each([this](const std::byte* source, std::byte* result) {
      exchange(source, piece_bytes, result, piece_bytes, memory_type);
    });
  }
};

// The ring algorithm, for sums of f32. The vector is cut into a part for each rank. Each part goes
// round the ring once to be summed, and once more so that all ranks have the sum.
class RingAllreduce final : public FullMesh {
 public:
  explicit RingAllreduce(const device::CollectiveConfig& config)
      : FullMesh(config), count_(config.count()) {
    partial_sums.resize(divide_up(count_, ranks));
  }

  static std::string why_unsupported(const Spec& spec, int /*ranks*/) {
    const bool is_supported =
        spec.op == Reduction::sum && spec.type.scalar == ScalarType::f32 && !spec.uses_gpu();
    return is_supported ? "" : "it reduces only sums of f32 in host memory";
  }

  void run(const device::Calls& calls) override {
    calls.each([this](const std::byte* source, std::byte* result) {
      if (result != source) std::memcpy(result, source, piece_bytes);
      reduce({reinterpret_cast<float*>(result), count_});
    });
  }

  Path path() const override {
    Path taken = FullMesh::path();
    if (ranks > 1) taken.description = "perftest's own ring";
    return taken;
  }

 private:
  std::span<float> part(std::span<float> vector, std::size_t number) const {
    const std::size_t first = count_ * number / ranks;
    return vector.subspan(first, count_ * (number + 1) / ranks - first);
  }

  void pass_on(std::span<const float> sent, std::span<float> received) {
    post(after(1), sent.data(), sent.size_bytes(), before(1), received.data(),
         received.size_bytes());
    await();
  }

  void reduce(std::span<float> vector) {
    for (std::size_t step = 0; step + 1 < ranks; ++step) {
      const std::span<float> sums = part(vector, before(step + 1));
      pass_on(part(vector, before(step)), std::span(partial_sums).first(sums.size()));
      std::transform(sums.begin(), sums.end(), partial_sums.begin(), sums.begin(), std::plus());
    }
    for (std::size_t step = 0; step + 1 < ranks; ++step) {
      pass_on(part(vector, after(ranks + 1 - step)), part(vector, before(step)));
    }
  }

  std::size_t count_;
};

}  // namespace

device::Collectives collectives() {
  return {{"allgather", {.make = device::make_call<Allgather>, .has_counts = true}},
          {"alltoall",
           {.make = device::make_call<Alltoall>,
            .in_place = device::InPlace::never,
            .needs_naming = true}},
          {"allreduce",
           {.make = device::make_call<RingAllreduce>,
            .needs_naming = true,
            .why_unsupported = RingAllreduce::why_unsupported}}};
}

}  // namespace perftest::ucp
