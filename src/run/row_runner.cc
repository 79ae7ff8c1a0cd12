#include "run/row_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/errors.h"
#include "host/locality.h"
#include "workload/routes.h"

namespace perftest::run {
namespace {

using std::chrono::steady_clock;

// A signal has ended the row before it had any figures.
class Interrupted : public std::exception {};

std::string title_of(const Spec& spec) {
  return fmt::format("{} {}", spec.name,
                     spec.self_sized ? spec.type.name() : format_size(spec.size_bytes));
}

}  // namespace

RowRunner::RowRunner(const control::Task& task, const workload::Setup& setup, Report report)
    : task_(task),
      setup_(setup),
      group_(setup.group),
      report_(std::move(report)),
      timeline_(setup.part.host.rank, title_of(setup.spec), task.traced),
      clock_(setup.group),
      record_(record_of(setup.spec)),
      progress_{task.id} {}

void RowRunner::run() {
  bool is_ok = false;
  try {
    go_through_phases();
    conclude();
    is_ok = true;
  } catch (const workload::Cancelled&) {
    // The coordinator knows why.
  } catch (const Interrupted&) {
    report_failure(RowStatus::skipped,
                   fmt::format("interrupted in {}", name_of(timeline_.phase())));
  } catch (const Unavailable& absent) {
    report_failure(RowStatus::skipped, absent.what());
  } catch (const std::exception& error) {
    report_failure(RowStatus::failed, error.what());
  }
  if (workload_) workload_->stop();

  control::Finished finished{task_.id, group_.member(), {record_}, own_time_, timeline_.finish()};
  if (is_ok && own_time_.count() > 0) {
    finished.measurement.totals = std::move(totals_);
    finished.measurement.lanes = std::move(lanes_);
  }
  report_(finished);
  setup_.monitor.allow_silence(control::kSetUpGrace);
}

void RowRunner::report_failure(RowStatus status, const std::string& reason) {
  report_(control::Failure{task_.id, group_.member(), status, reason, timeline_.phase()});
}

void RowRunner::go_through_phases() {
  const Spec& asked = setup_.spec;
  setup_.monitor.allow_silence(asked.uses_gpu() ? control::kGpuSetUpGrace : control::kSetUpGrace);
  workload_ = asked.test->make_workload(setup_);
  const Resolution resolution = workload_->resolve();
  record_ = record_of(asked, resolution);
  const Spec& spec = resolved_.emplace(workload::resolved(asked, resolution));
  rule_.emplace(spec, group_.info().in_step);
  workload_->connect(spec);
  // -w 0 allows no iteration before the timed run, and a set rate would make all routines alike.
  const bool may_try = spec.warmup_iterations != 0 && !spec.is_paced();
  const workload::Routines routines = may_try ? workload_->routines() : workload::Routines{};
  trial_.emplace(routines.count, routines.pass_iterations);

  start_meter();
  run_phase(Phase::warm_up);
  totals_.warmup_iterations = phase_iterations_ - trial_iterations_;
  before_timed_run_ = host::read_scheduler_counters(workload_->threads());
  run_phase(Phase::timed);
  after_timed_run_ = host::read_scheduler_counters(workload_->threads());
  if (meter_) meter_->stop();

  timeline_.enter(Phase::verification);
  publish_progress(false);
  report_(status());
  if (spec.verify != Verify::off) workload_->verify(totals_.iterations);
}

void RowRunner::run_phase(Phase phase) {
  workload_->reset();
  if (group_.info().in_step) group_.barrier();
  timeline_.enter(phase);
  if (phase == Phase::timed) rule_.value().start_timed_run();
  phase_iterations_ = trial_iterations_ = 0;
  publish_progress(false);
  report_(status());

  timed_start_ = steady_clock::now();
  for (std::uint64_t number = 1;; ++number) {
    control::NextStretch own = group_.leads() ? plan_next_stretch() : control::NextStretch{};
    own.routine = trial_.value().routine();
    clock_.note_broadcast();
    const control::NextStretch next = group_.broadcast(own);
    workload_->use_routine(next.routine);
    if (next.ends_point) end_point(!next.plan);
    if (!next.plan) return;
    if (next.open_with) return run_open_stretch(*next.plan, *next.open_with);
    run_stretch(*next.plan, number, next.is_trial);
  }
}

control::NextStretch RowRunner::plan_next_stretch() {
  const Spec& spec = resolved_.value();
  if (const std::optional<StretchPlan> plan = trial_.value().next()) {
    if (is_interrupted_) throw Interrupted();
    return {.plan = plan, .is_trial = true};
  }
  if (timeline_.phase() != Phase::timed) return {next_plan()};
  if ((spec.every || spec.is_paced() || task_.is_load) && workload_->can_run_open_stretch()) {
    if (is_interrupted_) throw Interrupted();
    const Seconds iteration_time = rule_.value().iteration_time();
    return {extender_.emplace(spec, iteration_time).extent(), false, iteration_time};
  }
  if (!spec.every) return {next_plan()};

  // A point ends with the stretch that gets near a multiple of --every.
  const Seconds every = *spec.every;
  const Seconds now = steady_clock::now() - timed_start_;
  const bool is_due = now >= point_end_ - every / 10;
  if (is_due) point_end_ = every * std::ceil(now / every + 0.5);
  rule_.value().limit_next_stretch(point_end_ - now);
  const std::optional<StretchPlan> plan = next_plan();
  return {plan, phase_iterations_ > 0 && (is_due || !plan)};
}

std::optional<StretchPlan> RowRunner::next_plan() {
  StopRule& rule = rule_.value();
  if (!rule.next() || !is_interrupted_) return rule.next();
  if (timeline_.phase() != Phase::timed || phase_iterations_ == 0) throw Interrupted();
  record_.add_note(Note::interrupted);
  rule.interrupt();
  return rule.next();
}

void RowRunner::run_stretch(const StretchPlan& plan, std::uint64_t number, bool is_trial) {
  const bool in_step = group_.info().in_step;
  timeline_.start_stretch(plan.count);
  publish_progress(true);
  if (in_step) clock_.start_together();
  const workload::StretchResult result =
      workload_->run({number, phase_iterations_, plan.count, plan.last});
  timeline_.end_stretch();
  const Seconds time = common_time(result);
  phase_iterations_ += plan.count;
  if (is_trial) {
    trial_iterations_ += plan.count;
    if (group_.leads()) trial_.value().record(time);
  } else if (group_.leads()) {
    const Seconds own_wall = result.time.value_or(Seconds()) + result.untimed;
    const Seconds untimed = result.untimed.count() > 0 ? own_wall - time : Seconds();
    rule_.value().record(plan, time, pause_before(time), std::max(untimed, Seconds()));
  }
  publish_progress(false);
  if (timeline_.phase() != Phase::timed) {
    // Rank 0 can then say how long a long warm-up will take.
    if (time > Seconds(0.2) && setup_.part.host.rank == 0) report_(status());
    return;
  }

  add_to_totals(plan.count, result, time);
  point_.bytes += static_cast<double>(result.traffic.bytes);
  point_.messages += static_cast<double>(result.traffic.messages);
  point_.flops += result.traffic.flops;
  // Ranks that compute each have a time of their own.
  if (!setup_.spec.test->has_transport) {
    point_.time += result.time.value_or(Seconds());
  } else if (group_.leads()) {
    point_.time += time;
  }
  const bool is_whole_row = !in_step && (setup_.part.host.rank == 0 || setup_.spec.reverse);
  if (task_.shows_interim && !plan.last && group_.leads() && is_whole_row) report_interim();
}

void RowRunner::add_to_totals(std::uint64_t count, const workload::StretchResult& result,
                              Seconds time) {
  add_checked(totals_.iterations, count);
  add_traffic(totals_, result.traffic);
  totals_.time += time;
  own_time_ += result.time.value_or(Seconds());
  for (const Segment& segment : result.segments) segments_.add(segment);
  if (result.segments.empty()) segments_.add({count, time});
}

void RowRunner::end_point(bool is_last) {
  const Seconds now = steady_clock::now() - timed_start_;
  PointTotals point = std::exchange(point_, {now});
  if (group_.leads()) point.length = now - point.start;
  if (own_time_.count() > 0) point.latencies = workload_->take_recent_latencies();
  report_points({std::move(point)}, is_last);
}

void RowRunner::report_points(std::vector<PointTotals> points, bool are_last) {
  if (!setup_.spec.every || (points.empty() && !are_last)) return;
  report_(control::Points{task_.id, group_.member(), std::move(points), are_last});
}

void RowRunner::run_open_stretch(const StretchPlan& first, Seconds iteration_time) {
  if (timeline_.phase() != Phase::timed || !workload_->can_run_open_stretch()) throw Malformed();
  setup_.monitor.extend_stretch(first);
  if (!workload_->open_next_stretch(iteration_time)) report_points({}, true);
  timeline_.start_stretch(first.count);
  publish_progress(true);

  workload::StretchResult result;
  try {
    std::optional<PeriodicThread> attendant;
    {
      // The new thread gets this binding, and so need not share the first sender's CPU.
      const host::ScopedBinding binding(setup_.topology, setup_.part.cpus.cpus);
      attendant.emplace([this, start = steady_clock::now()] { return attend_open_stretch(start); });
    }
    result = workload_->run({1, 0, first.count, true});
  } catch (const std::exception&) {
    report_points(workload_->take_points(), false);
    throw;
  }
  report_points(workload_->take_points(), true);

  timeline_.end_stretch();
  phase_iterations_ = setup_.monitor.extent().count;
  add_to_totals(phase_iterations_, result, result.time.value_or(Seconds()));
  if (was_ended_early_) record_.add_note(Note::interrupted);
}

// Runs beside the senders. Returns the time until it is next needed.
Seconds RowRunner::attend_open_stretch(steady_clock::time_point start) {
  constexpr Seconds kUsualWait = std::chrono::milliseconds(100);
  try {
    report_points(workload_->take_points(), false);
    if (!extender_) return kUsualWait;
    was_ended_early_ = was_ended_early_ || (is_interrupted_ && !extender_->extent().last);
    if (was_ended_early_
            ? extender_->end_early()
            : extender_->update(steady_clock::now() - start, setup_.monitor.iterations())) {
      // The peer must have the final count before this rank can say that it has finished.
      group_.send(setup_.part.partner, control::Extension{extender_->extent()});
      setup_.monitor.extend_stretch(extender_->extent());
    }
    return extender_->wait();
  } catch (const std::exception&) {
    setup_.monitor.stop(std::current_exception());
    return kUsualWait;
  }
}

// On the leader, the time of all members together. On any other member, its own.
Seconds RowRunner::common_time(const workload::StretchResult& result) {
  if (setup_.spec.test->collective) return clock_.mean_time(result.time.value_or(Seconds()));
  if (group_.info().in_step) return clock_.common_span(result.end, result.time);
  return result.time.value_or(Seconds());
}

// For the stop rule, at the end of a stretch that took `time`.
Seconds RowRunner::pause_before(Seconds time) {
  if (resolved_.value().pattern != Pattern::stream || !meter_ || !meter_->crosses_network())
    return {};
  const steady_clock::time_point now = steady_clock::now();
  const auto previous_end = std::exchange(stretch_end_, now);
  return previous_end ? std::max(Seconds(now - *previous_end) - time, Seconds()) : Seconds();
}

void RowRunner::report_interim() {
  if (totals_.time < next_interim_) return;
  next_interim_ = totals_.time + Seconds(0.95);
  Totals so_far = totals_;
  so_far.latencies = workload_->latencies();
  report_(control::Interim{task_.id, {record_, std::move(so_far)}});
}

void RowRunner::start_meter() {
  const Path path = workload_->path();
  if (path.lanes.empty() && !path.hides_lanes) return;
  const control::Part& part = setup_.part;
  const bool is_pair = resolved_.value().test->participants != Participants::all;
  const bool shares_memory = is_pair
                                 ? part.host.memory_domain_id == part.partner_host.memory_domain_id
                                 : group_.info().shares_memory;
  // A library prefers shared memory, and what the cards carry meanwhile is then other ranks'
  // traffic.
  if (path.hides_lanes && shares_memory && host::variables_allow_shared_memory(part.host)) return;

  static const std::vector<host::NetworkPort> ports = host::network_ports();
  const bool on_one_host =
      is_pair ? part.host.network_id == part.partner_host.network_id : group_.info().shares_network;
  meter_.emplace(ports, path, part.host, on_one_host);
}

void RowRunner::describe_network() {
  if (!meter_) return;
  const Spec& spec = resolved_.value();
  std::optional<StreamFacts> stream;
  if (own_time_.count() > 0 && spec.pattern == Pattern::stream &&
      spec.test->participants == Participants::pair) {
    stream = {spec.size_bytes, totals_.bytes, workload_->idle_share()};
  }
  lanes_ = workload_->path().lanes;
  meter_->describe(record_, stream, lanes_);
}

void RowRunner::describe_disturbance() {
  record_.disturbance =
      host::find_disturbance(before_timed_run_, after_timed_run_, record_.cpus.at(0));
  if (!record_.disturbance) return;
  record_.disturbance->rank = setup_.part.host.rank;
  record_.disturbance->host = setup_.part.host.name;
}

void RowRunner::conclude() {
  const Spec& spec = resolved_.value();
  workload_->describe(record_);
  if (std::ranges::any_of(record_.gpus, &GpuInfo::is_emulated)) record_.add_note(Note::emulated);
  describe_network();
  describe_disturbance();
  if (own_time_.count() == 0) return;
  totals_.latencies = workload_->latencies();
  if (const std::optional<RankTimes> times = workload_->rank_times()) totals_.rank_times = {*times};
  if (spec.pattern != Pattern::stream && !spec.pipelined &&
      totals_.latencies.samples < totals_.latencies.iterations()) {
    record_.add_note(Note::grouped);
  }
  if (!group_.leads()) return;

  // Whole stretches give the better interval, where there are enough of them.
  const std::optional<double> by_stretches = rule_.value().margin();
  totals_.margin = by_stretches ? by_stretches : segments_.margin();
  const bool chose_its_length = !spec.iterations && !spec.duration;
  if (totals_.margin ? *totals_.margin > kUnstableMargin : chose_its_length) {
    record_.add_note(Note::unstable);
  }
}

void RowRunner::publish_progress(bool is_in_stretch) {
  const std::lock_guard lock(progress_mutex_);
  progress_.phase = timeline_.phase();
  progress_.iterations = phase_iterations_ - trial_iterations_;
  // Only the leader adds up the stretches, and under --reverse that is not rank 0.
  progress_.elapsed = group_.leads() || phase_iterations_ == 0
                          ? rule_.value().elapsed()
                          : Seconds(steady_clock::now() - timed_start_);
  stretch_start_.reset();
  if (is_in_stretch) stretch_start_ = steady_clock::now();
}

control::Status RowRunner::status() const {
  const std::lock_guard lock(progress_mutex_);
  control::Status status = progress_;
  if (const std::uint64_t more = stretch_start_ ? setup_.monitor.iterations() : 0; more > 0) {
    status.iterations += more;
    status.elapsed += steady_clock::now() - stretch_start_.value();
  }
  return status;
}

}  // namespace perftest::run
