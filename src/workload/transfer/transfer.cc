#include "workload/transfer/transfer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <thread>
#include <utility>

#include "core/errors.h"
#include "device/gpu/senders.h"
#include "workload/meeting.h"
#include "workload/routes.h"
#include "workload/transfer/ordering.h"
#include "workload/transfer/pair_setup.h"
#include "workload/transfer/shape.h"

namespace perftest::workload {
namespace {

class Transfer final : public Workload {
 public:
  explicit Transfer(const Setup& setup)
      : setup_(setup), group_(setup.group), partner_(setup.part.partner) {}

  Resolution resolve() override {
    const Spec& asked = setup_.spec;
    gpu_ = select_gpu(setup_);
    const control::Offer peers = exchange(control::Offer{gpu_.senders, gpu_.info});
    if (peers.senders != gpu_.senders) {
      throw Unavailable(
          "the two ranks' warps differ in width, and so would their senders; use -L block");
    }
    peers_gpu_ = peers.gpu;
    route_ = &agree_on_route();
    if (asked.is_paced() && !has_cpu_senders()) {
      throw Unavailable(
          "--rate paces only the host's threads, and here a GPU issues the operations");
    }
    if (route_->borrows_gpu) lend_or_borrow_gpu();
    return resolution_over(*route_, asked.self_shaped ? agree_on_shape() : asked, gpu_.warp_lanes);
  }

  void connect(const Spec& spec) override {
    spec_ = &spec;
    const PairSetup& pair = pair_.emplace(setup_, spec, *route_, gpu_, peers_gpu_);
    pair.require_memory();
    // No rank enters a call that waits for the other before both know that they can go on.
    meet_partner();
    engine_ = pair.make_engine(library_.state);
    if (spec.is_paced()) engine_->controls();
    engine_->fill();

    device::Connection& connection = engine_->connection();
    engine_->reset();
    connection.connect(exchange(control::Address{connection.address()}).parts);
    if (!spec.self_endpoint) serve_until_partner_has_connected(connection);
    setup_.monitor.allow_silence(pair.silence_in_library());
  }

  Routines routines() const override {
    return {engine_->connection().routines(), device::Layout(*spec_).slots()};
  }

  void use_routine(std::uint32_t routine) override {
    device::Connection& connection = engine_->connection();
    if (routine < connection.routines()) connection.use_routine(routine);
  }

  void reset() override {
    if (!std::exchange(is_used_, false)) return;
    engine_->reset();
    meet_partner();
  }

  StretchResult run(const kernel::Stretch& stretch) override {
    is_used_ = true;
    engine_->run_stretch(stretch);
    if (!spec_->self_endpoint) serve_until_partner_has_finished();
    engine_->end_stretch();
    if (!spec_->initiates(setup_.part.role)) return {};

    device::StretchOutcome outcome = engine_->take_outcome();
    Totals traffic = count_traffic(
        *spec_, outcome, open_controls_ != nullptr ? setup_.monitor.extent().count : stretch.count);
    if (!initiates()) return {};
    return {outcome.time, outcome.end, std::move(outcome.segments), std::move(traffic)};
  }

  void verify(std::uint64_t iterations) override { engine_->check(iterations); }

  Distribution latencies() const override {
    return device::distribution_of(engine_->samples(), spec_->latency_kind());
  }

  Distribution take_recent_latencies() override {
    const device::Samples samples = engine_->samples();
    return recent_.take(*samples.histogram, samples.tick, spec_->latency_kind());
  }

  // The leader extends the stretch by its own progress, and so all senders must keep pace with it.
  bool can_run_open_stretch() const override {
    return has_cpu_senders() && !route_->has_helper && group_.size() == 2 &&
           (!spec_->bidir || is_in(spec_->command(), kTwoSided));
  }

  bool open_next_stretch(Seconds iteration_time) override {
    open_controls_ = &engine_->controls();
    return open_controls_->open_next_stretch(
        arrival_rule(*spec_, setup_.part.role, pair_.value().completes_at_once()), iteration_time);
  }

  std::vector<PointTotals> take_points() override { return open_controls_->take_points(); }

  // A library that waits inside its calls, or a helper that does the sending, hides the waits.
  std::optional<double> idle_share() const override {
    if (route_->blocks_in_library || route_->has_helper) return {};
    return engine_->idle_share();
  }

  Path path() const override {
    Path path = engine_->connection().path();
    if (!route_->has_helper && flag_follows_other_packets(*spec_) &&
        (may_reorder_packets(path, setup_.part.host.environment) ||
         may_reorder_packets(path, setup_.part.partner_host.environment))) {
      path.notes.push_back(Note::unordered);
    }
    return path;
  }

  std::vector<pid_t> threads() const override { return engine_->threads(); }

  void describe(Record& record) const override {
    const Path taken = path();
    pair_.value().describe(record, taken);
    if (initiates()) engine_->clock_check().add_notes(record);
    if (kernel_awaits_rdma_write(*spec_, setup_.part.role, taken) &&
        !gpu_.device->properties().orders_rdma_writes) {
      record.add_note(Note::unordered);
    }
    if (initiates() && spec_->test->shows_values) {
      record.values = {
          {setup_.part.host.rank, setup_.part.partner_host.rank, engine_->first_word()}};
    }
  }

  void stop() noexcept override {
    if (engine_) engine_->stop();
  }

 private:
  bool initiates() const { return setup_.part.role == Role::initiator; }

  bool has_cpu_senders() const {
    const Spec& spec = setup_.spec;
    return !spec.initiator.issues_on_gpu() && !spec.target.issues_on_gpu() && !route_->borrows_gpu;
  }

  template <class Message>
  Message exchange(Message own) {
    return setup_.spec.self_endpoint ? own : group_.exchange(partner_, std::move(own));
  }

  void serve_until_partner_has_connected(device::Connection& connection) {
    group_.send(partner_, control::Reached{});
    while (!group_.has_message_from(partner_)) {
      setup_.monitor.throw_if_stopped();
      if (connection.serve()) {
        setup_.monitor.note_progress();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
    group_.receive<control::Reached>(partner_);
  }

  // The initiator speaks first, so that no message wakes a thread while its clock runs.
  void serve_until_partner_has_finished() {
    if (initiates()) group_.send(partner_, control::Reached{});
    engine_->serve_peer_until([this] { return group_.has_message_from(partner_); });
    group_.receive<control::Reached>(partner_);
    if (!initiates()) group_.send(partner_, control::Reached{});
  }

  void meet_partner() { exchange(control::Reached{}); }

  // The initiator's best of those that both ranks can run.
  const device::Route& agree_on_route() {
    const control::Part& part = setup_.part;
    const Spec& spec = setup_.spec;
    std::vector<std::string> first = usable_transports(setup_.registry, part.role, query());
    std::vector<std::string> second = exchange(control::Offer{.transports = first}).transports;
    if (!initiates()) std::swap(first, second);
    std::string obstacle = "the two ranks have no transport in common; see --list";
    for (const std::string& name : first) {
      if (std::ranges::count(second, name) == 0) continue;
      const device::Route& route = *find_route(setup_.registry, name, spec, part.role);
      const std::string why = route.set_up_library ? try_to_set_up(route) : "";
      if (why.empty()) return route;
      obstacle = fmt::format("transport {} is unavailable: {}", name, why);
    }
    throw Unavailable(obstacle);
  }

  // Says why either rank could not set up the route's library; empty if both could.
  std::string try_to_set_up(const device::Route& route) {
    const Spec& spec = setup_.spec;
    device::ConnectionConfig config;
    config.device = gpu_.device;
    config.disable_p2p = spec.disable_p2p;
    config.rank = setup_.part.host.rank;
    config.peer_rank = setup_.part.partner_host.rank;
    config.job = setup_.job;
    config.meeting = meeting_of_pair(setup_);
    // Where partners change, a rank would drop its half while the other rank still holds its own.
    const bool keeps_partner =
        spec.test->participants == Participants::pair && spec.pairing != Pairing::all_pairs;
    device::ConnectionCache of_this_row;
    config.cache = keeps_partner ? setup_.cache : &of_this_row;

    std::string own;
    try {
      const host::ScopedBinding binding(setup_.topology, setup_.part.cpus.cpus);
      library_ = route.set_up_library(config);
    } catch (const Unavailable& absent) {
      own = absent.what();
    } catch (const PeerLost&) {
      throw;
    } catch (const std::runtime_error& error) {
      if (spec.transport != kAutoTransport) throw;
      own = error.what();
    }
    const device::Address peers = exchange(control::Address{{own}}).parts;
    if (peers.size() != 1) throw Malformed();
    if (own.empty() && peers.front().empty()) return {};
    library_ = {};
    return own.empty() ? peers.front() : own;
  }

  device::RouteQuery query() const {
    const control::Part& part = setup_.part;
    return {setup_.spec,
            part.host.memory_domain_id == part.partner_host.memory_domain_id,
            gpu_.device.get(),
            gpu_.runtime,
            peers_gpu_ ? peers_gpu_->bus_id : "",
            setup_.job,
            part.host.rank == part.partner_host.rank,
            2,
            gpu_.info && peers_gpu_ && gpu_.info->bus_id == peers_gpu_->bus_id &&
                part.host.machine_id == part.partner_host.machine_id};
  }

  void lend_or_borrow_gpu() {
    if (!peers_gpu_) peers_gpu_ = gpu_.info;
    if (!gpu_.info) borrow_gpu(gpu_, setup_, peers_gpu_.value());
  }

  // A row whose lanes only post keeps its one thread.
  Spec agree_on_shape() {
    const Spec one_block = with_enough_lanes(setup_.spec, gpu_.warp_lanes);
    const std::uint32_t own = room_to_copy(one_block);
    const std::uint32_t room = std::min(own, exchange(control::Offer{.senders = own}).senders);
    return room == 0 ? setup_.spec : with_enough_blocks(one_block, room);
  }

  // How many such blocks this rank may launch; 0 if its lanes do not copy.
  std::uint32_t room_to_copy(const Spec& one_block) const {
    const std::string_view port =
        route_->copying_port ? route_->copying_port(query()) : library_.copying_port;
    if (port.empty()) return 0;
    const void* kernel = gpu::sender_kernel_for(one_block, gpu_.warp_lanes, *gpu_.runtime, port);
    std::uint64_t room = gpu_.device->resident_blocks(kernel, one_block.threads.value_or(1));
    // Under MPS, the kernels of two processes must be resident together too.
    if (peers_gpu_.value().bus_id == gpu_.info.value().bus_id) room /= 2;
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(room, 1));
  }

  Setup setup_;
  control::Group& group_;
  int partner_;
  GpuSelection gpu_;
  std::optional<GpuInfo> peers_gpu_;
  const device::Route* route_ = nullptr;
  device::PairLibrary library_;
  const Spec* spec_ = nullptr;
  std::optional<PairSetup> pair_;
  std::unique_ptr<Engine> engine_;
  SenderControls* open_controls_ = nullptr;  // once the timed run is an open stretch
  device::RecentSamples recent_;
  bool is_used_ = false;  // since the buffers were last reset
};

}  // namespace

std::unique_ptr<Workload> make_transfer(const Setup& setup) {
  return std::make_unique<Transfer>(setup);
}

Totals count_traffic(const Spec& spec, const device::StretchOutcome& outcome, std::uint64_t count) {
  const std::uint64_t directions = spec.pattern == Pattern::ping_pong || spec.bidir ? 2 : 1;
  Totals traffic;
  for (std::uint32_t sender = 0; sender < outcome.completed.size(); ++sender) {
    const std::uint64_t completed = outcome.completed[sender];
    if (completed != count) {
      throw std::runtime_error(
          fmt::format("a sender completed {} of {} iterations", completed, count));
    }
    if (!spec.split || sender == 0) add_checked(traffic.messages, completed, directions);
    add_checked(traffic.bytes, completed, directions * share_bytes(spec, sender));
  }
  return traffic;
}

}  // namespace perftest::workload
