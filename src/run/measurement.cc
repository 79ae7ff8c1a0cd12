#include "run/measurement.h"

#include <memory>
#include <utility>

#include "run/figures.h"
#include "run/link.h"
#include "run/messages.h"

namespace perftest::run {

using std::chrono::steady_clock;

Measurement::Measurement(const Spec& spec, Context its_context, Part its_part, Links& links,
                         int peer, Crew* crew, device::ConnectionCache* cache)
    : Attempt(spec, std::move(its_context), std::move(its_part)),
      links_(links),
      link_(links.to(peer)),
      crew_(crew),
      cache_(cache) {
  link_.set_timeout(spec.timeout);
  const int own = context.self.rank;
  const int other = part.peer.value().rank;
  result.ranks = {initiates() ? own : other, initiates() ? other : own};
}

void Measurement::go_through_phases() {
  set_up();
  enter(Phase::warm_up);
  initiates() ? lead_phase() : follow_phase();
  figures_.warmup_iterations = phase_iterations;
  reset();
  enter(Phase::timed);
  initiates() ? lead_phase() : follow_phase();
  verify();
}

// Both ranks' senders rest before either closes its connection under the other's feet.
Ending Measurement::settle(const Ending& own) {
  if (!errands.stuck() && engine_) links_.keep_alive_during([this] { engine_->disconnect(); });
  const Ending peers = link_.end_row(own);
  const Ending first = own.status == RowStatus::ok ? peers : own;
  return crew_ != nullptr ? crew_->end_row(first) : first;
}

void Measurement::tear_down(bool rank_lost) {
  if (cache_ != nullptr && result.status != RowStatus::ok && engine_) *cache_ = {};
  if (!engine_) return;
  const auto close = [this] { engine_.reset(); };
  if (!rank_lost) {
    const auto pulse = [this](bool moved) {
      try {
        link_.pulse(moved);
      } catch (const PeerEndedRow&) {
        // That is about its next part.
      }
    };
    return errands.run(close, pulse, grace());
  }
  engine_->hurry();
  engine_->rest();
  // The job is about to be aborted, and MPI's calls would only wait for the lost rank.
  left_behind_ = context.job != nullptr;
  if (!stuck()) errands.run(close, [](bool) { throw PeerLost("it has gone"); }, {});
}

void Measurement::set_up() {
  Equipment equipment;
  if (result.spec.side(part.role).gpu_backend().empty()) {
    equipment = equip(result.spec, part.role, context, part.peer.value());
  } else {
    const auto found = std::make_shared<Equipment>();
    run_errand(
        [this, found] { *found = equip(result.spec, part.role, context, part.peer.value()); });
    equipment = *found;
    equipment.device->make_current();
  }
  preparation_.emplace(result.spec, context, part, std::move(equipment), link_);
  link_.set_timeout(result.spec.timeout + preparation_->silence_in_library());
  rule.emplace(result.spec, /*has_company=*/crew_ != nullptr);

  run_errand(
      [this] { engine_ = preparation_->make_engine([this] { errands.keep_alive(); }, cache_); });
  engine_->start_fill();
  finish_task();
  engine_->start_reset();
  finish_task();

  device::Connection& connection = engine_->connection();
  run_errand([this, &connection,
              peer = decode_address(link_.exchange("address", encode(connection.address())))] {
    preparation_->make_current();
    connection.connect(peer);
  });
  link_.exchange("connected", {}, [&] { return connection.serve(); });
}

void Measurement::lead_phase() {
  for (;;) {
    std::optional<StretchPlan> plan =
        crew_ == nullptr || crew_->leads() ? next_plan() : std::nullopt;
    if (crew_ != nullptr) plan = crew_->broadcast(plan);
    link_.send("stretch", encode(plan));
    if (!plan) return;
    run_stretch(*plan);
    account_for(*plan);
  }
}

void Measurement::follow_phase() {
  while (const auto plan = decode_plan(link_.receive("stretch"))) run_stretch(*plan);
}

void Measurement::run_stretch(const StretchPlan& plan) {
  const kernel::Stretch stretch{++stretches_, phase_iterations, plan.count, plan.last};
  const bool in_step = result.spec.pairing == Pairing::multi_pair;
  if (in_step && initiates()) {
    link_.receive("started");
    crew_->start_together();
  }
  timeline.start_stretch(plan.count);
  engine_->start_stretch(stretch);
  if (in_step && !initiates()) link_.send("started");
  stretch_start_ = steady_clock::now();
  await_engine();
  link_.exchange("stretch done", {}, [this] { return watch(); });
  stretch_start_.reset();
  engine_->rest();
  timeline.end_stretch();
  phase_iterations += plan.count;
  if (!initiates() && result.spec.bidir) require_count(engine_->take_outcome(), plan.count);
}

void Measurement::account_for(const StretchPlan& plan) {
  device::StretchOutcome outcome = engine_->take_outcome();
  require_count(outcome, plan.count);
  if (crew_ != nullptr) outcome.time = crew_->common_span(outcome.end, outcome.time);
  rule.value().record(plan, outcome.time);
  if (timeline.phase() != Phase::timed) return show_progress();

  add_stretch(figures_, result.spec, outcome);
  for (const Segment& segment : outcome.segments) within_stretches_.add(segment);
  if (figures_.time < next_interim_ || plan.last || !context.progress) return show_progress();
  next_interim_ = figures_.time + Seconds(0.95);
  Figures so_far = figures_;
  add_latency(so_far);
  links_.keep_alive_during([&] { show_progress(0, {}, &so_far); });
}

// Nothing that warm-up delivered may satisfy a wait or a check of the timed run.
void Measurement::reset() {
  stretches_ = 0;
  engine_->start_reset();
  finish_task();
  link_.exchange("reset");
}

void Measurement::verify() {
  const std::uint64_t iterations = phase_iterations;
  enter(Phase::verification);
  if (result.spec.verify == Verify::off) return;
  engine_->start_check(iterations);
  finish_task();
}

void Measurement::add_latency(Figures& figures) const {
  figures.distribution = distribution_of(engine_->samples(), result.spec.latency_kind());
  figures.latency = summarise(figures.distribution, result.spec);
}

void Measurement::conclude() {
  if (!initiates()) return;
  add_latency(figures_);
  // Whole stretches make the better batches, where there are enough of them.
  const std::optional<double> by_stretches = rule.value().margin();
  add_margin(figures_, by_stretches ? by_stretches : within_stretches_.margin());
  preparation_.value().describe(result, engine_->connection().path());
  if (result.spec.pattern != Pattern::stream &&
      figures_.distribution.samples < figures_.distribution.iterations()) {
    result.notes.insert(Note::grouped);
  }
  if (result.spec.test->shows_values) {
    result.greetings = {{result.ranks[0], result.ranks[1], engine_->first_word()}};
  }
  if (!part.pools) figures_.distribution = {};
  result.figures = figures_;
}

void Measurement::run_errand(std::function<void()> work) {
  const auto pulse = [this](bool moved) {
    link_.pulse(moved);
    heed_interrupt();
  };
  errands.run(std::move(work), pulse, grace());
}

void Measurement::await_engine() {
  while (!engine_->wait(link_.period())) link_.pulse(watch());
}

void Measurement::finish_task() {
  await_engine();
  engine_->rest();
}

bool Measurement::watch() {
  engine_->wait({});  // for an error that came while serving the peer
  if (stretch_start_) show_progress(engine_->iterations(), steady_clock::now() - *stretch_start_);
  heed_interrupt();
  const std::uint64_t activity = engine_->activity();
  return std::exchange(seen_activity_, activity) != activity;
}

}  // namespace perftest::run
