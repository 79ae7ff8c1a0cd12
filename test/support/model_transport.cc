#include "support/model_transport.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <thread>

#include "app/builtin.h"
#include "backend/cpu/bind.h"
#include "backend/gpu/senders.h"
#include "transport/proxy/connection.h"

namespace perftest::test {
namespace {

using kernel::Status;
using kernel::Transfer;
using std::chrono::steady_clock;

struct Request {
  std::uint32_t unfinished = 0;
  bool flushing = false;
  bool failed = false;
};

struct Flight {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;  // null for a signal
  std::uint64_t bytes_or_value = 0;
  Request* awaited_by = nullptr;
  std::uint64_t epoch = 0;
  steady_clock::time_point due{};
};

class Channel {
 public:
  Channel(Model& model, bool flips) : model_(model), flips_(flips) {}

  void post_data(Flight flight, Request& request) {
    const std::uint64_t index = posted_++;
    const auto from = [&](std::optional<std::uint64_t> first) { return first && index >= *first; };
    if (model_.cost.count() > 0) std::this_thread::sleep_for(model_.cost);
    request.failed = request.failed || from(model_.fail_from);
    if (from(model_.stick_from)) ++request.unfinished;
    if (from(model_.drop_from) || model_.drop_only == index) return;
    if (flight.awaited_by != nullptr) ++request.unfinished;
    flight.due = steady_clock::now() + model_.delay;
    post(flight);
  }

  void post(Flight flight) {
    flight.epoch = epoch_;
    flights_.push_back(flight);
  }

  void fence() { ++epoch_; }
  bool empty() const { return flights_.empty(); }
  Model& model() const { return model_; }

  bool deliver_one() {
    if (flights_.empty()) return false;
    const auto newest = std::partition_point(flights_.begin(), flights_.end(),
                                             [&](const Flight& each) {
                                               return each.epoch == flights_.front().epoch;
                                             }) -
                        1;
    if (steady_clock::now() < newest->due) return false;
    land(*newest);
    flights_.erase(newest);
    return true;
  }

 private:
  void land(const Flight& flight) const {
    if (flight.from == nullptr) {
      ++model_.signals;
      cpu::Group::store(reinterpret_cast<std::uint64_t*>(flight.to), flight.bytes_or_value);
      return;
    }
    const std::uint64_t last = flight.bytes_or_value - 1;
    std::memcpy(flight.to, flight.from, last);
    if (flips_ && model_.flip_offset) flight.to[*model_.flip_offset] ^= std::byte{0x10};
    ++model_.delivered_messages;
    model_.delivered_bytes += flight.bytes_or_value;
    __atomic_store_n(reinterpret_cast<std::uint8_t*>(flight.to + last),
                     static_cast<std::uint8_t>(flight.from[last]), __ATOMIC_RELEASE);
    if (flight.awaited_by != nullptr) --flight.awaited_by->unfinished;
  }

  Model& model_;
  bool flips_;
  std::uint64_t posted_ = 0;
  std::uint64_t epoch_ = 0;
  std::deque<Flight> flights_;
};

struct Port {
  using Request = test::Request;

  Channel* channel;
  std::byte* local;
  std::byte* remote;
  std::deque<Channel>* siblings;  // if one thread drives them all

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    channel->post_data({remote + transfer.remote, local + transfer.local, transfer.bytes}, request);
    return Status::ok;
  }
  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    channel->post_data({local + transfer.local, remote + transfer.remote, transfer.bytes, &request},
                       request);
    return Status::ok;
  }
  Status put_flagged(const auto& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }
  Status signal(const auto& /*group*/, kernel::Count count, Request& /*request*/) const {
    channel->post({remote + count.remote, nullptr, count.value});
    return Status::ok;
  }
  Status increment(const auto& group, kernel::Count count, Request& request,
                   bool /*closes*/) const {
    count.value -= channel->model().loses_an_increment && count.value > 1 ? 1U : 0U;
    return signal(group, count, request);
  }
  Status fence(const auto& /*group*/) const {
    channel->fence();
    return Status::ok;
  }
  Status flush(const auto& /*group*/, Request& request) const {
    ++channel->model().flushes;
    request.flushing = true;
    return Status::ok;
  }
  Status test(const auto& /*group*/, Request& request) const {
    if (request.failed) return Status::transport_error;
    request.flushing = request.flushing && !channel->empty();
    return request.flushing || request.unfinished > 0 ? Status::pending : Status::ok;
  }
  bool progress(const auto& /*group*/) const {
    bool moved = channel->deliver_one();
    if (siblings != nullptr) {
      for (Channel& sibling : *siblings) moved |= sibling.deliver_one();
    }
    return moved;
  }
};

class Connection : public transport::Connection {
 public:
  Connection(const transport::Needs& needs, Model& model)
      : region_(needs.device, needs.memory, needs.local_bytes),
        local_(region_.data()),
        one_thread_(needs.one_thread) {
    for (std::uint32_t sender = 0; sender < needs.senders; ++sender) {
      channels_.emplace_back(model, sender + 1 == needs.senders);
    }
  }

  std::byte* memory() const override { return local_; }
  transport::Address address() const override {
    return {std::string(reinterpret_cast<const char*>(&local_), sizeof local_)};
  }
  void connect(const transport::Address& peer) override {
    std::memcpy(&remote_, peer.at(0).data(), sizeof remote_);
  }
  transport::Path path() const override { return {"model"}; }
  std::string error(std::uint32_t /*sender*/) const override { return "the model failed"; }

  Port port(std::uint32_t sender) {
    return {&channels_[sender], local_, remote_, one_thread_ ? &channels_ : nullptr};
  }

 private:
  gpu::Buffer region_;
  std::byte* local_;
  bool one_thread_;
  std::byte* remote_ = nullptr;
  std::deque<Channel> channels_;
};

template <class Senders>
decltype(backend::Route::make_senders) over(Model& model) {
  return [&model](const backend::Assignment& assignment) {
    return std::make_unique<Senders>(assignment, model);
  };
}

}  // namespace

backend::Registry registry_with(Model& model) {
  backend::Registry registry = app::builtin_registry();
  registry.inventory.transports.push_back({"model", ""});
  registry.routes.push_back({.transport = "model",
                             .make_senders = over<cpu::SendersOver<Connection>>(model),
                             .senders_poll = true});

  using Proxy = proxy::Connection<Connection>;
  registry.inventory.transports.push_back({"model_proxy", ""});
  for (const bool on_gpu : {false, true}) {
    registry.routes.push_back({.transport = "model_proxy",
                               .on_gpu = on_gpu,
                               .make_senders = on_gpu ? over<gpu::SendersOver<Proxy>>(model)
                                                      : over<cpu::SendersOver<Proxy>>(model),
                               .default_fc_window = 4,
                               .has_helper = true,
                               .has_channels = true});
  }
  return registry;
}

}  // namespace perftest::test
