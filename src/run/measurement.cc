#include "run/measurement.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.h"
#include "run/figures.h"
#include "run/messages.h"

namespace perftest::run {
namespace {

using std::chrono::steady_clock;

// How long a stretch may go on after an interrupt before the row is given up.
constexpr std::chrono::seconds kInterruptGrace{2};

class Interrupted : public std::exception {};

}  // namespace

std::string describe_rank(const HostInfo& host) {
  return fmt::format("rank {} on {}", host.rank, host.name);
}

Measurement::Measurement(const Spec& spec, const Context& context, const HostInfo& peer, Link& link)
    : context_(context), peer_(peer), link_(link), result_{spec}, rule_(spec) {}

Result Measurement::run() {
  link_.set_timeout(result_.spec.timeout);
  Ending ending;
  try {
    ending = attempt();
    // Both ranks' senders rest before either closes its connection under the other's feet.
    if (engine_) link_.keep_alive_during([this] { engine_->disconnect(); });
    const Ending peers = link_.end_row(ending);
    if (ending.status == RowStatus::ok) ending = peers;
  } catch (const PeerLost& lost) {
    // The loss comes first, even if a transport error that it caused was seen before it.
    peer_lost_ = true;
    ending = {RowStatus::failed, fmt::format("lost the peer, {}, in {}: {}", describe_rank(peer_),
                                             name_of(phase_), lost.what())};
  }
  if (engine_ && engine_->stuck() && !peer_lost_) {
    // Its threads would spin on under every later row.
    peer_lost_ = true;
    ending = {RowStatus::failed, locate("a call into the transport does not return")};
  }
  result_.status = ending.status;
  result_.reason = ending.reason;
  if (result_.status == RowStatus::ok && link_.leads()) conclude();
  if (!peer_lost_) link_.keep_alive_during([this] { engine_.reset(); });
  return result_;
}

Ending Measurement::attempt() {
  try {
    set_up();
    link_.leads() ? lead_phase(Phase::warm_up) : follow_phase(Phase::warm_up);
    figures_.warmup_iterations = phase_iterations_;
    reset();
    link_.leads() ? lead_phase(Phase::timed) : follow_phase(Phase::timed);
    verify();
    return {};
  } catch (const PeerLost&) {
    throw;
  } catch (const PeerEndedRow&) {
    return {};
  } catch (const Interrupted&) {
    result_.notes.insert(Note::interrupted);
    return {RowStatus::skipped, fmt::format("interrupted in {}", name_of(phase_))};
  } catch (const Unavailable& absent) {
    const bool elsewhere = !link_.leads() && peer_.machine_id != context_.self.machine_id;
    return {RowStatus::skipped, elsewhere ? locate(absent.what()) : absent.what()};
  } catch (const std::exception& error) {
    return {RowStatus::failed, locate(error.what())};
  }
}

std::string Measurement::locate(const std::string& what) const {
  return fmt::format("{} ({}, in {})", what, describe_rank(context_.self), name_of(phase_));
}

void Measurement::set_up() {
  enter(Phase::set_up);
  preparation_.emplace(result_.spec, context_, peer_, link_);
  result_.ranks = {std::min(context_.self.rank, peer_.rank),
                   std::max(context_.self.rank, peer_.rank)};

  engine_ = preparation_->make_engine([this] {
    if (interrupted()) throw Interrupted();
    link_.pulse(true);
  });
  engine_->start_fill();
  finish_task();
  engine_->start_reset();
  finish_task();
  connect();
}

void Measurement::connect() {
  transport::Connection& connection = engine_->connection();
  connection.connect(decode_address(link_.exchange("address", encode(connection.address()))));
  link_.exchange("connected", {}, [&] { return connection.serve(); });
}

void Measurement::lead_phase(Phase phase) {
  if (phase == Phase::timed) rule_.start_timed_run();
  enter(phase);
  while (auto plan = rule_.next()) {
    if (interrupted()) {
      if (figures_.iterations == 0) throw Interrupted();
      result_.notes.insert(Note::interrupted);
      rule_.interrupt();
      plan = rule_.next();
    }
    link_.send("stretch", encode(plan));
    run_stretch(plan.value());

    const backend::StretchOutcome outcome = engine_->take_outcome();
    for (const std::uint64_t completed : outcome.completed) {
      if (completed != plan->count) {
        throw std::runtime_error(
            fmt::format("a sender completed {} of {} iterations", completed, plan->count));
      }
    }
    if (phase == Phase::timed) add_stretch(figures_, result_.spec, outcome);
    rule_.record(*plan, outcome.time);
    show_progress();
  }
  link_.send("stretch", encode(std::optional<StretchPlan>()));
}

void Measurement::follow_phase(Phase phase) {
  enter(phase);
  while (const auto plan = decode_plan(link_.receive("stretch"))) run_stretch(*plan);
}

void Measurement::run_stretch(const StretchPlan& plan) {
  engine_->start_stretch({++stretches_, phase_iterations_, plan.count, plan.last});
  stretch_start_ = steady_clock::now();
  await_engine();
  link_.exchange("stretch done", {}, [this] { return watch(); });
  stretch_start_.reset();
  engine_->rest();
  phase_iterations_ += plan.count;
}

// Nothing that warm-up delivered may satisfy a wait or a check of the timed run.
void Measurement::reset() {
  stretches_ = 0;
  engine_->start_reset();
  finish_task();
  link_.exchange("reset");
}

void Measurement::verify() {
  const std::uint64_t iterations = phase_iterations_;
  enter(Phase::verification);
  if (result_.spec.verify == Verify::off) return;
  engine_->start_check(iterations);
  finish_task();
}

void Measurement::conclude() {
  const TestInfo& test = *result_.spec.test;
  const backend::Samples samples = engine_->samples();
  figures_.latency = summarise(samples, test.latency_kind);
  result_.figures = figures_;

  preparation_->describe(result_, engine_->connection().path());
  if (rule_.unstable()) result_.notes.insert(Note::unstable);
  if (test.pattern != Pattern::stream &&
      samples.histogram->samples < samples.histogram->iterations) {
    result_.notes.insert(Note::grouped);
  }
}

void Measurement::enter(Phase phase) {
  phase_ = phase;
  phase_iterations_ = 0;
  show_progress();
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
  show_progress();
  if (interrupted()) {
    link_.hurry();
    if (!interrupt_time_) interrupt_time_ = steady_clock::now();
    if (phase_ != Phase::verification && steady_clock::now() - *interrupt_time_ > kInterruptGrace) {
      throw Interrupted();
    }
  }
  const std::uint64_t activity = engine_->activity();
  return std::exchange(seen_activity_, activity) != activity;
}

void Measurement::show_progress() {
  if (!link_.leads() || !context_.progress) return;
  Progress progress{phase_, phase_iterations_, rule_.elapsed()};
  if (stretch_start_) {
    progress.iterations += engine_->iterations();
    progress.elapsed += steady_clock::now() - *stretch_start_;
  }
  context_.progress(progress);
}

bool Measurement::interrupted() const {
  return link_.leads() && context_.interrupted && context_.interrupted();
}

}  // namespace perftest::run
