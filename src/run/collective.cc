#include "run/collective.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "run/figures.h"
#include "run/messages.h"
#include "run/placement.h"
#include "run/pooling.h"
#include "run/share.h"
#include "workload/compute/compute.h"

namespace perftest::run {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

Collective::Collective(const Spec& spec, Context its_context, Part its_part, Links& links,
                       Crew& crew)
    : Attempt(spec, std::move(its_context), std::move(its_part)),
      links_(links),
      crew_(crew),
      go_on_([this] {
        activity_.fetch_add(1, std::memory_order_relaxed);
        return !stopping_;
      }) {
  for (int rank = 0; rank < crew.size(); ++rank) result.ranks.push_back(rank);
}

void Collective::go_through_phases() {
  set_up();
  for (const Phase phase : {Phase::warm_up, Phase::timed}) {
    on_each_thread([this](std::uint32_t thread) { workload_->reset(thread, go_on_); });
    figures_.warmup_iterations = phase_iterations;
    enter(phase);
    run_phase();
  }
  figures_.iterations = phase_iterations;
  enter(Phase::verification);
  if (result.spec.verify != Verify::off) {
    on_each_thread(
        [this](std::uint32_t thread) { workload_->check(thread, figures_.iterations, go_on_); });
  }
  gather_results();
}

void Collective::set_up() {
  run_errand(
      [this] { equipment_ = equip(result.spec, part.role, context, crew_.hosts().front()); });
  cpus_ = threads_of(result.spec, part);
  const device::MakeThreadedWork make =
      agree_on_share(result.spec, context, part, equipment_, crew_);
  rule.emplace(result.spec, /*has_company=*/true);

  run_errand([this, make, share = make_share(result.spec, context, part, equipment_, crew_)] {
    if (equipment_.device) equipment_.device->make_current();
    const host::ScopedBinding binding(context.topology, cpus_);
    workload_ = make(share);
  });
  std::vector<device::Address> addresses;
  for (const nlohmann::json& each :
       crew_.broadcast("addresses", crew_.gather("address", encode(workload_->address())))) {
    addresses.push_back(decode_address(each));
  }
  run_errand([this, addresses = std::move(addresses)] { workload_->connect(addresses); });

  pool_.emplace(static_cast<std::uint32_t>(cpus_.size()));
  on_each_thread([this](std::uint32_t thread) {
    context.topology.bind_this_thread({&cpus_[thread], 1});
  });
}

void Collective::run_phase() {
  while (const auto plan = crew_.broadcast(crew_.leads() ? next_plan() : std::nullopt)) {
    const Seconds span = run_stretch(*plan);
    rule.value().record(*plan, span);
    if (timeline.phase() == Phase::timed) stretches_.add({plan->count, span});
    phase_iterations += plan->count;
    show_progress();
  }
}

// On the leader, returns the time that all ranks took together.
Seconds Collective::run_stretch(const StretchPlan& plan) {
  struct Clocks {
    std::atomic<std::size_t> absent;
    std::vector<steady_clock::time_point> starts;
    std::vector<steady_clock::time_point> ends;
  };
  const auto clocks = std::make_shared<Clocks>();
  clocks->absent = cpus_.size();
  clocks->starts.resize(cpus_.size());
  clocks->ends.resize(cpus_.size());

  crew_.start_together();
  timeline.start_stretch(plan.count);
  on_each_thread(
      [this, clocks, stretch = kernel::Stretch{1, phase_iterations, plan.count, plan.last}](
          std::uint32_t thread) {
        for (--clocks->absent; clocks->absent > 0;) std::this_thread::yield();
        clocks->starts[thread] = steady_clock::now();
        workload_->run(thread, stretch, go_on_);
        clocks->ends[thread] = steady_clock::now();
      });
  timeline.end_stretch();

  const auto end = std::ranges::max(clocks->ends);
  const Seconds time = workload_->own_time().value_or(
      std::max<Seconds>(end - std::ranges::min(clocks->starts), 1ns));
  if (timeline.phase() == Phase::timed) figures_.time += time;
  return crew_.common_span(end, time);
}

void Collective::gather_results() {
  const Spec& spec = result.spec;
  Result own{spec, RowStatus::ok};
  own.path = workload_->path();
  own.ranks = {context.self.rank};
  own.cpus = {distinct(cpus_)};
  if (equipment_.gpu) own.gpus = {*equipment_.gpu};
  if (part.berth.crowded || own.cpus.front().size() < cpus_.size())
    own.notes.insert(Note::oversubscribed);
  if (workload::is_cache_resident(spec, cache_bytes(context, equipment_, cpus_))) {
    own.notes.insert(Note::cache_resident);
  }
  if (const auto samples = workload_->samples()) {
    figures_.distribution = distribution_of(*samples, spec.latency_kind());
    figures_.latency = summarise(figures_.distribution, spec);
    if (figures_.distribution.samples < figures_.iterations) own.notes.insert(Note::grouped);
  }
  own.figures = figures_;
  for (const nlohmann::json& each : crew_.gather("share", encode(Account{own}))) {
    shares_.push_back(decode_account(each, spec).result);
  }
}

Ending Collective::settle(const Ending& own) {
  links_.keep_alive_during([this] { rest(4s); });
  return crew_.end_row(own);
}

void Collective::conclude() {
  if (!crew_.leads()) return;
  const std::set<Note> own_notes = result.notes;
  // Ranks that take turns on a CPU each have it to themselves for a while, and those rates do not
  // add.
  for (Result& share : shares_) {
    if (result.spec.test->has_transport || !share.notes.contains(Note::oversubscribed)) continue;
    share.figures.value().time = rule.value().elapsed();
  }
  result = pool_ranks(shares_, crew_.hosts(), rule.value().elapsed());
  result.notes.insert(own_notes.begin(), own_notes.end());
  Figures& figures = result.figures.value();
  const std::optional<double> by_full_stretches = rule.value().margin();
  add_margin(figures, by_full_stretches ? by_full_stretches : stretches_.margin());
  // Nor were they measured against each other if a run is so short that they did not overlap.
  if (!result.spec.test->has_transport && !equipment_.device) {
    const auto longest = std::ranges::max(
        shares_, {}, [](const Result& share) { return share.figures.value().time; });
    if (figures.time > 1.2 * longest.figures.value().time && shares_.size() > 1)
      result.notes.insert(Note::unstable);
  }
  if (!part.pools) figures.distribution = {};
}

void Collective::tear_down(bool rank_lost) {
  rest(400ms);
  if (stuck() || !workload_) return;
  errands.run([this] { workload_.reset(); },
              [&](bool moved) {
                if (rank_lost || !moved) throw PeerLost("it has gone");
                links_.tend();
              },
              grace() + result.spec.timeout);
}

void Collective::run_errand(std::function<void()> work) {
  last_moved_ = last_pulse_ = steady_clock::now();
  errands.run(
      std::move(work), [this](bool moved) { pulse(moved); }, grace());
}

void Collective::on_each_thread(host::ThreadPool::Task task) {
  last_moved_ = last_pulse_ = steady_clock::now();
  pool_.value().start(std::move(task));
  const auto period = std::min<std::chrono::nanoseconds>(result.spec.timeout / 8, 100ms);
  for (std::uint64_t seen = activity_; !pool_.value().wait(period);) {
    const std::uint64_t before = std::exchange(seen, activity_);
    pulse(seen != before);
  }
  pool_.value().await_idle(4s);
}

// A rank that has stopped is found silent before its stillness here counts.
void Collective::pulse(bool moved) {
  crew_.pulse();
  heed_interrupt();
  const auto now = steady_clock::now();
  const std::chrono::nanoseconds timeout = result.spec.timeout;
  const bool was_suspended = now - std::exchange(last_pulse_, now) > timeout / 2;
  if (moved || was_suspended) last_moved_ = now;
  if (now - last_moved_ > timeout + timeout / 4) {
    throw std::runtime_error(
        fmt::format("nothing has moved for {} (--timeout)", format_time(timeout)));
  }
}

void Collective::rest(std::chrono::nanoseconds patience) {
  stopping_ = true;
  team_stuck_ = team_stuck_ || (pool_ && !pool_->await_idle(patience));
}

}  // namespace perftest::run
