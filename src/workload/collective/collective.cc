#include "workload/collective/collective.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "core/errors.h"
#include "device/region.h"
#include "host/locality.h"
#include "workload/all_ranks.h"
#include "workload/collective/timer.h"
#include "workload/meeting.h"
#include "workload/routes.h"

namespace perftest::workload {
namespace {

class Collective final : public Workload {
 public:
  explicit Collective(const Setup& setup)
      : setup_(setup), group_(setup.group), rank_(group_.member()), ranks_(group_.size()) {}

  Resolution resolve() override {
    const Spec& asked = setup_.spec;
    if (asked.root >= ranks_) {
      throw Unavailable(
          fmt::format("--root {}: there is no such rank; the last is {}", asked.root, ranks_ - 1));
    }
    gpu_ = select_gpu(setup_);
    shares_gpu_ = asked.uses_gpu() && some_ranks_share_a_gpu();
    route_ = &agree_on_route();
    return resolution_over(*route_, asked, gpu_.warp_lanes);
  }

  void connect(const Spec& spec) override {
    spec_ = &spec;
    const device::Collective& collective = route_->collectives.at(spec.test->name);
    const device::CollectiveLayout layout(spec, collective, rank_, ranks_);
    require_room_on_all(setup_, gpu_, layout.slots, layout.slot_bytes);

    binding_.emplace(setup_.topology, own_cpus());
    const device::ConnectionConfig config = connection_config(layout);
    call_ = collective.make({spec, ranks_, config});
    group_.send((rank_ + ranks_ - 1) % ranks_, control::Address{call_->address()});
    call_->connect(group_.receive<control::Address>((rank_ + 1) % ranks_).parts);

    std::byte* memory = call_->memory();
    if (memory == nullptr)
      memory = region_.emplace(gpu_.device, config.memory, layout.bytes()).data();
    buffers_.emplace(setup_, spec, layout, memory,
                     config.region_on_gpu() ? gpu_.device.get() : nullptr);
    timer_.emplace(setup_, spec, *call_, *buffers_);

    setup_.monitor.allow_silence(longest_silence());
  }

  void reset() override { timer_.value().reset(); }

  StretchResult run(const kernel::Stretch& stretch) override {
    StretchResult result = timer_.value().run(stretch);
    result.traffic = traffic_in(*spec_, stretch.count);
    // All ranks together count nccl-tests' size for each call.
    if (rank_ > 0 && !spec_->test->collective.value().has_piece_for_each_rank()) {
      result.traffic.bytes = 0;
    }
    return result;
  }

  void verify(std::uint64_t /*iterations*/) override {
    if (const auto fault = buffers_.value().first_fault()) throw std::runtime_error(*fault);
  }

  Distribution latencies() const override { return timer_.value().latencies(); }
  Distribution take_recent_latencies() override { return timer_.value().take_recent_latencies(); }
  std::optional<RankTimes> rank_times() const override { return timer_.value().times(); }
  Path path() const override { return call_->path(); }

  void describe(Record& record) const override {
    const Path taken = path();
    record.path = taken.description;
    for (const Note note : taken.notes) record.add_note(note);
    record.cpus = {host::distinct(own_cpus())};
    if (gpu_.info) record.gpus = {*gpu_.info};
    if (setup_.part.cpus.crowded || shares_gpu_) record.add_note(Note::oversubscribed);
    const host::Locality locality(setup_.part.host, {*spec_, setup_.registry.inventory},
                                  group_.info().shares_memory, gpu_.info);
    if (locality.is_remote(record.cpus.front())) record.add_note(Note::remote_numa);
  }

 private:
  // A library's threads inherit the binding, and must not share one CPU with the caller.
  std::vector<unsigned> own_cpus() const {
    const std::vector<unsigned>& all = setup_.part.cpus.cpus;
    return route_->starts_threads ? all : std::vector{all.front()};
  }

  // A call shows no progress until it ends, and on a GPU's stream a whole group of calls shows
  // none.
  std::chrono::nanoseconds longest_silence() const {
    constexpr double kSlowestBytesPerSOnGpus = 250e6;
    const auto bytes =
        static_cast<double>(spec_->test->collective.value().total_bytes(spec_->size_bytes, ranks_));
    const Seconds call =
        group_.info().shares_memory ? Seconds() : Seconds(longest_call(*route_, bytes));
    const double queued_calls = route_->needs_gpu_memory ? kPipelinedCalls : 0;
    const Seconds group(spec_->pipelined ? queued_calls * bytes / kSlowestBytesPerSOnGpus : 0);
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::max(call, group));
  }

  bool some_ranks_share_a_gpu() {
    std::set<std::pair<std::string, std::string>> gpus;
    bool shares = false;
    for (const control::Offer& each : group_.gather(
             control::Offer{.gpu = gpu_.info, .machine_id = setup_.part.host.machine_id})) {
      if (each.gpu) shares |= !gpus.emplace(each.machine_id, each.gpu->bus_id).second;
    }
    return group_.broadcast(control::Offer{.shares_gpu = shares}).shares_gpu;
  }

  // The leader's best of those that all ranks can run.
  const device::Route& agree_on_route() {
    const std::vector<std::string> own = usable_transports(setup_.registry, setup_.part.role,
                                                           {setup_.spec,
                                                            group_.info().shares_memory,
                                                            gpu_.device.get(),
                                                            gpu_.runtime,
                                                            {},
                                                            setup_.job,
                                                            false,
                                                            ranks_,
                                                            shares_gpu_});
    std::vector<std::string> common = own;
    for (const control::Offer& each : group_.gather(control::Offer{.transports = own})) {
      std::erase_if(common, [&](const std::string& name) {
        return std::ranges::count(each.transports, name) == 0;
      });
    }
    common = group_.broadcast(control::Offer{.transports = common}).transports;
    if (common.empty() || std::ranges::count(own, common.front()) == 0) {
      throw Unavailable("the ranks have no transport in common; see --list");
    }
    return *find_route(setup_.registry, common.front(), setup_.spec, setup_.part.role);
  }

  device::ConnectionConfig connection_config(const device::CollectiveLayout& layout) const {
    device::ConnectionConfig config;
    config.command = spec_->command();
    config.global = spec_->global;
    config.local_bytes = layout.bytes();
    config.device = gpu_.device;
    config.memory = memory_of(spec_->side(setup_.part.role));
    config.peer_region_on_gpu = spec_->uses_gpu();
    config.rank = rank_;
    config.job = setup_.job;
    config.cache = setup_.cache;
    config.meeting = meeting_of_all(group_);
    config.disable_p2p = spec_->disable_p2p;
    config.shares_memory = group_.info().shares_memory;
    config.user_picks_path = group_.info().user_picks_path;
    config.note_progress = [&monitor = setup_.monitor] { monitor.note_progress(); };
    config.throw_if_stopped = [&monitor = setup_.monitor] { monitor.throw_if_stopped(); };
    return config;
  }

  Setup setup_;
  control::Group& group_;
  int rank_;
  int ranks_;
  GpuSelection gpu_;
  bool shares_gpu_ = false;
  const device::Route* route_ = nullptr;
  const Spec* spec_ = nullptr;
  std::optional<host::ScopedBinding> binding_;
  std::optional<device::Region> region_;  // outlives the call, whose operations may be pending
  std::unique_ptr<device::CollectiveCall> call_;
  std::optional<CollectiveBuffers> buffers_;
  std::optional<CollectiveTimer> timer_;
};

}  // namespace

std::unique_ptr<Workload> make_collective(const Setup& setup) {
  return std::make_unique<Collective>(setup);
}

}  // namespace perftest::workload
