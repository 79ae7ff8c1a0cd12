#include "transport/ucp/allgather.h"

#include <cstring>
#include <thread>

#include "transport/ucp/context.h"
#include "transport/ucp/request.h"
#include "transport/ucp/worker.h"
#include "workload/collective/allgather.h"

namespace perftest::ucp {
namespace {

class Allgather final : public workload::Allgather {
 public:
  explicit Allgather(const device::WorkloadConfig& share)
      : workload::Allgather(share),
        counts_(static_cast<std::size_t>(ranks)),
        endpoints_(counts_.size()),
        context_(make_context(all_features(share.config, {}), false)),
        worker_(make_worker(context_.get(), ThreadMode::serialized)) {}

  device::Address address() const override { return {address_of(worker_.get())}; }

  void connect(const std::vector<device::Address>& by_rank) override {
    for (std::size_t other = 0; other < endpoints_.size(); ++other) {
      if (other == own()) continue;
      endpoints_[other] = make_endpoint(worker_.get(), by_rank.at(other).at(0), nullptr);
    }
  }

  std::string path() const override {
    return ranks == 1 ? "a copy" : "to each rank over " + lanes_of(endpoints_[own() == 0 ? 1 : 0]);
  }

 private:
  std::size_t own() const { return static_cast<std::size_t>(rank); }

  void gather(const std::byte* source, std::byte* all, std::uint64_t times,
              const device::GoOn& go_on) override {
    for (; times > 0 && going_; --times) {
      exchange(&bytes, reinterpret_cast<std::byte*>(counts_.data()), sizeof bytes, go_on);
      if (going_) exchange(source, all, bytes, go_on);
    }
  }

  // A rank's messages have its number as their tag, and so are matched in order.
  void exchange(const void* source, std::byte* all, std::uint64_t length,
                const device::GoOn& go_on) {
    constexpr std::uint64_t kLongWaitPolls = 1 << 10;
    std::memcpy(all + own() * length, source, length);
    for (std::size_t step = 1; step < endpoints_.size(); ++step) {
      const std::size_t to = (own() + step) % endpoints_.size();
      const std::size_t from = (own() + endpoints_.size() - step) % endpoints_.size();
      ucp_request_param_t parameters;
      request_.describe(parameters, UCS_MEMORY_TYPE_HOST);
      request_.track(ucp_tag_send_nbx(endpoints_[to], source, length, own(), &parameters), &error_);
      parameters.cb.recv = Request::on_receipt;
      request_.track(ucp_tag_recv_nbx(worker_.get(), all + from * length, length, from,
                                      ~ucp_tag_t{0}, &parameters),
                     &error_);
    }
    for (std::uint64_t polls = 1;
         going_ && error_ == UCS_OK && request_.test(&error_) == kernel::Status::pending; ++polls) {
      ucp_worker_progress(worker_.get());
      if (polls % kLongWaitPolls != 0) continue;
      std::this_thread::yield();
      going_ = go_on();
    }
    if (error_ != UCS_OK) require(error_, "gather");
  }

  bool going_ = true;
  ucs_status_t error_ = UCS_OK;
  Request request_;
  std::vector<std::uint64_t> counts_;
  std::vector<ucp_ep_h> endpoints_;
  Context context_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<device::ThreadedWork> make_allgather(const device::WorkloadConfig& share) {
  return std::make_unique<Allgather>(share);
}

}  // namespace perftest::ucp
