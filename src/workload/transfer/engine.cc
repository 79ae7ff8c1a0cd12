#include "workload/transfer/engine.h"

#include <thread>
#include <utility>

#include "device/cpu/group.h"
#include "device/jobs.h"

namespace perftest::workload {

using Word = cpu::Group;  // for words that kernels use too

// A thread that serves its peer reads the clock once in so many polls that move nothing. Where the
// peer waits for those polls, the thread also checks for the end of the stretch only that often.
constexpr std::uint32_t kIdlePollsToReadClock = 64;

Engine::Engine(device::Assignment assignment, std::unique_ptr<device::Senders> senders,
               const host::Topology& topology, ThreadPlan plan, Monitor& monitor)
    : assignment_(std::move(assignment)),
      plan_(std::move(plan)),
      monitor_(monitor),
      senders_(std::move(senders)),
      reports_(senders_->reports()),
      stop_word_(senders_->stop_word()),
      threads_(topology, plan_.cpus, monitor, assignment_.config.device.get()),
      helper_(plan_.helper ? 1 : 0) {
  helper_.start(threads_.guarded([&](std::uint32_t) {
    helper_id_ = host::own_thread_id();
    topology.bind_this_thread({&plan_.helper.value(), 1});
    if (assignment_.config.device) assignment_.config.device->make_current();
  }));
  helper_.await_idle();
  monitor.watch_senders(reports_, stop_word_);
}

Engine::~Engine() {
  stop();
  monitor_.forget_senders();
}

// Each thread is the first to touch its own senders' pages.
void Engine::fill() { for_own_buffers(&Buffers::fill); }

void Engine::reset() {
  sender_time_ = idle_time_ = {};
  clock_check_ = {};
  senders_->reset();
  if (controls_) controls_->reset();
  for_own_buffers(&Buffers::reset_signals);
  if (std::exchange(destinations_need_reset_, false)) for_own_buffers(&Buffers::reset_destination);
}

void Engine::check(std::uint64_t iterations) {
  for_own_buffers([iterations](const Buffers& buffers) { buffers.check(iterations); });
}

void Engine::for_own_buffers(const std::function<void(const Buffers&)>& action) {
  threads_.run([&](std::uint32_t thread) {
    for (std::uint32_t sender = thread; sender < reports_.size(); sender += threads_.count()) {
      action(Buffers(assignment_, sender, connection(), [this] { return monitor_.go_on(); }));
    }
  });
}

SenderControls& Engine::controls() {
  if (controls_) return *controls_;
  const kernel::Slicing slicing = assignment_.layout.slicing(assignment_.role);
  std::vector<const std::uint64_t*> arrived_words;
  for (std::uint32_t sender = 0; sender < reports_.size(); ++sender) {
    arrived_words.push_back(reinterpret_cast<const std::uint64_t*>(
        connection().signals() + slicing.of(sender).local.signals +
        static_cast<std::uint64_t>(kernel::Signal::arrived)));
  }
  controls_ = std::make_unique<SenderControls>(assignment_.spec, assignment_.role, monitor_,
                                               std::move(arrived_words));
  return *controls_;
}

void Engine::run_stretch(const kernel::Stretch& stretch) {
  if (stretch.last || !assignment_.layout.keeps_warm_destination()) destinations_need_reset_ = true;
  for (kernel::Report& report : reports_) {
    Word::store(&report.progress, 0);
    report.status = report.completed = report.idle_ticks = 0;
  }
  kernel::Job job = device::make_job(assignment_, stretch, senders_->clocks().tick);
  *senders_->marks() = {};
  // A sender that sleeps in its waits must look at the stop word each time that it wakes.
  job.yields = plan_.yield || assignment_.spec.tuning.sleeps;
  job.marks = senders_->marks();
  job.memory = connection().memory();
  job.signals = connection().signals();
  job.stop = stop_word_;
  job.reports = reports_.data();
  if (controls_) job.controls = controls_->start_stretch(stretch.count);

  // In this order, a stop that comes at any moment either throws or leaves the word set.
  Word::store(stop_word_, 0);
  monitor_.throw_if_stopped();
  start_helper();
  const auto run = [this, job](std::uint32_t thread) {
    senders_->run(thread, job);
    const auto now = std::chrono::steady_clock::now();
    for (auto end = stretch_end_.load();
         end < now && !stretch_end_.compare_exchange_weak(end, now);) {
    }
    for (std::uint32_t sender = thread; sender < reports_.size(); sender += threads_.count()) {
      device::throw_if_failed(sender, reports_[sender], connection());
    }
  };
  threads_.start(run, [this](std::uint32_t thread) { serve_peer(thread, [] { return false; }); });
  serve_peer_until([this] { return threads_.others().has_finished_work(); });
  threads_.others().await_work();
  monitor_.throw_if_stopped();
}

void Engine::start_helper() {
  if (!plan_.helper) return;
  const bool naps = plan_.helper_rests && connection().path().through_cache;
  helper_.start(threads_.guarded([this, naps](std::uint32_t) {
    const auto serve = [&] {
      const bool moved = connection().serve();
      if (naps && !moved) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return moved;
    };
    poll_until(serve, 1, [] { return false; });
  }));
}

void Engine::serve_peer_until(const std::function<bool()>& done) {
  serve_peer(0, done);
  monitor_.throw_if_stopped();
}

void Engine::serve_peer(std::uint32_t thread, const std::function<bool()>& done) {
  if (!plan_.poll_for_peer) return;
  // Whatever this thread does between two polls adds to the peer's latency.
  const std::uint32_t polls = may_relax() || plan_.yield ? 1 : kIdlePollsToReadClock;
  poll_until([&] { return senders_->progress(thread, polls); }, polls, done);
}

bool Engine::may_relax() const {
  const bool peer_is_timed =
      assignment_.role == Role::target || assignment_.config.target_moves_data;
  return !peer_is_timed || !senders_->connection().hides_progress();
}

template <class Poll, class Done>
void Engine::poll_until(const Poll& poll, std::uint32_t polls_per_call, const Done& done) {
  // A yield takes about a microsecond, which adds to the latency of a peer that is waiting for an
  // answer. A stream's window hides that, and there it matters more that a stretch ends promptly.
  const auto time_between_yields =
      std::chrono::microseconds(assignment_.spec.pattern == Pattern::stream ? 100 : 1000);
  constexpr std::uint64_t kIdlePollsToRelax = 4096;
  const bool relaxes = may_relax();
  std::chrono::steady_clock::time_point next_yield;
  for (std::uint64_t idle = 0; !is_stopping() && !done(); idle += polls_per_call) {
    if (poll()) {
      monitor_.count_activity();
      idle = 0;
    } else if (plan_.yield) {
      Word::yield();
    } else if (idle % kIdlePollsToReadClock == 0) {
      const auto now = std::chrono::steady_clock::now();
      if (now < next_yield) continue;
      next_yield = now + time_between_yields;
      Word::yield();  // the thread that ends this loop may be waiting for the same core
    } else if (relaxes && idle > kIdlePollsToRelax) {
      // Nothing needs serving, and hard polling would halve a sender's rate on a sibling thread.
      Word::relax();
    }
  }
}

bool Engine::is_stopping() const { return Word::load(stop_word_) != 0; }

void Engine::end_stretch() noexcept {
  Word::store(stop_word_, 1);
  threads_.others().await_idle();
  helper_.await_idle();
}

void Engine::stop() noexcept {
  end_stretch();
  connection().disconnect();
}

device::StretchOutcome Engine::take_outcome() {
  device::StretchOutcome outcome = device::combine(reports_, senders_->clocks());
  outcome.segments =
      controls_ ? controls_->segments() : device::cut_at(*senders_->marks(), outcome.time);
  if (assignment_.spec.pattern == Pattern::stream) device::join_ends(outcome.segments);
  const Seconds paced = pace_of(assignment_.spec) * static_cast<double>(outcome.completed.front());
  outcome.time = std::max(outcome.time, paced);
  outcome.end = stretch_end_;
  check_clocks();
  sender_time_ += outcome.sender_time;
  for (const kernel::Report& report : reports_) {
    idle_time_ += senders_->clocks().tick * static_cast<double>(report.idle_ticks);
  }
  return outcome;
}

// The time marks are the first sender's.
void Engine::check_clocks() {
  const device::Clocks clocks = senders_->clocks();
  if (!clocks.are_on_gpu) return;
  const auto& marks = senders_->marks()->marks;
  clock_check_.add(device::wall_time(reports_[0].stop_wall - reports_[0].start_wall, clocks),
                   clocks, marks[kernel::TimeMarks::kMost].ticks - marks[0].ticks);
}

std::optional<double> Engine::idle_share() const {
  if (!device::times_idling(assignment_)) return {};
  return idle_time_ / sender_time_;
}

std::vector<pid_t> Engine::threads() const {
  std::vector<pid_t> ids = threads_.ids();
  if (plan_.helper && !plan_.helper_rests) ids.push_back(helper_id_);
  return ids;
}

device::Samples Engine::samples() const {
  if (controls_ && controls_->keeps_samples()) {
    return {device::combine(controls_->histograms(), {}).histogram, senders_->clocks().tick};
  }
  return device::combine(senders_->histograms(), sender_time_);
}

std::int64_t Engine::first_word() const {
  return Buffers(assignment_, 0, senders_->connection(), {}).first_word();
}

}  // namespace perftest::workload
