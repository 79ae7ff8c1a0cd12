#include "workload/transfer/engine.h"

#include <algorithm>
#include <limits>
#include <thread>
#include <tuple>
#include <utility>

#include "core/errors.h"
#include "device/cpu/group.h"
#include "device/jobs.h"

namespace perftest::workload {

using Word = cpu::Group;  // for words that kernels use too

Engine::Engine(device::Assignment assignment, std::unique_ptr<device::Senders> senders,
               const host::Topology& topology, Threads threads)
    : assignment_(std::move(assignment)),
      topology_(topology),
      threads_(std::move(threads)),
      senders_(std::move(senders)),
      reports_(senders_->reports()),
      stop_(senders_->stop_word()),
      pool_(static_cast<std::uint32_t>(threads_.cpus.size())),
      helper_(threads_.helper ? 1 : 0) {}

void Engine::Closer::operator()(Engine* engine) const noexcept {
  try {
    // Libraries release what they hold on the calling thread's GPU.
    if (engine->assignment_.config.device) engine->assignment_.config.device->make_current();
  } catch (const std::exception&) {
    // The GPU has failed, and the row with it.
  }
  engine->disconnect();
  if (!engine->stuck_) delete engine;
}

Engine::~Engine() {
  if (wrecked_) std::ignore = senders_.release();
}

// The first task, so the threads pin themselves here, and each is the first to touch its pages.
void Engine::start_fill() {
  helper_.start([this](std::uint32_t) { enter_thread(threads_.helper.value()); });
  start([this, fill = for_own_buffers(&Buffers::fill)](std::uint32_t thread) {
    enter_thread(threads_.cpus[thread]);
    fill(thread);
  });
}

void Engine::start_reset() {
  sender_time_ = {};
  start([this, reset = for_own_buffers(&Buffers::reset)](std::uint32_t thread) {
    if (thread == 0) senders_->reset();
    reset(thread);
  });
}

void Engine::start_stretch(const kernel::Stretch& stretch) {
  for (kernel::Report& report : reports_) report.progress = report.status = report.completed = 0;
  kernel::Job job = device::make_job(assignment_, stretch, senders_->clocks().tick);
  *senders_->marks() = {};
  // A sender that sleeps in its waits must look at the stop word each time that it wakes.
  job.yields = threads_.yield || assignment_.spec.tuning.sleeps;
  job.marks = senders_->marks();
  job.memory = connection().memory();
  job.signals = connection().signals();
  job.stop = stop_;
  job.reports = reports_.data();

  const auto run = [this, job](std::uint32_t thread) {
    senders_->run(thread, job);
    const auto now = std::chrono::steady_clock::now();
    for (auto end = stretch_end_.load();
         end < now && !stretch_end_.compare_exchange_weak(end, now);) {
    }
    for (std::size_t sender = thread; sender < reports_.size(); sender += threads_.cpus.size()) {
      throw_if_failed(static_cast<std::uint32_t>(sender), reports_[sender], connection());
    }
  };
  // The peer's operations, and its closing flush, may need this side's progress.
  const auto serve_peer = [this](std::uint32_t thread) {
    if (threads_.poll_for_peer) poll_until_rest([&] { return senders_->progress(thread); });
  };
  start(guarded(run), guarded(serve_peer));
  const bool naps = threads_.helper_rests && connection().path().through_cache;
  helper_.start(guarded([this, naps](std::uint32_t) {
    poll_until_rest([&] {
      const bool moved = connection().serve();
      if (naps && !moved) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      return moved;
    });
  }));
}

void Engine::start_check(std::uint64_t iterations) {
  start(for_own_buffers([iterations](const Buffers& buffers) { buffers.check(iterations); }));
}

bool Engine::wait(std::chrono::nanoseconds patience) {
  helper_.wait({});
  return pool_.wait(patience);
}

void Engine::rest() noexcept {
  Word::store(stop_, 1);
  stuck_ = stuck_ || !pool_.await_idle(patience_) || !helper_.await_idle(patience_);
  // A kernel that runs on would hold up every later release of that GPU's memory.
  stuck_ = stuck_ || (wrecked_ && assignment_.config.issues_on_gpu);
}

void Engine::disconnect() noexcept {
  rest();
  if (!wrecked_ && !stuck_) connection().disconnect();
}

std::uint64_t Engine::activity() const {
  std::uint64_t sum = host_activity_;
  for (const kernel::Report& report : reports_) {
    sum += Word::load(&report.progress) + Word::load(&report.activity);
  }
  return sum;
}

std::uint64_t Engine::iterations() const {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (const kernel::Report& report : reports_)
    least = std::min(least, Word::load(&report.progress));
  return least;
}

device::StretchOutcome Engine::take_outcome() {
  device::StretchOutcome outcome = device::combine(reports_, senders_->clocks());
  outcome.segments = device::cut_at(*senders_->marks(), outcome.time);
  if (assignment_.spec.pattern == Pattern::stream) device::join_ends(outcome.segments);
  outcome.end = stretch_end_;
  sender_time_ += outcome.sender_time;
  return outcome;
}

device::Samples Engine::samples() const {
  return device::combine(senders_->histograms(), sender_time_);
}

std::int64_t Engine::first_word() const {
  return Buffers(assignment_, 0, senders_->connection(), {}).first_word();
}

void Engine::start(host::ThreadPool::Task work, host::ThreadPool::Task afterwards) {
  if (stuck_) throw std::runtime_error(kStuckCall);
  Word::store(stop_, 0);
  pool_.start(std::move(work), std::move(afterwards));
}

host::ThreadPool::Task Engine::for_own_buffers(std::function<void(const Buffers&)> chore) {
  const auto go_on = [this] {
    ++host_activity_;
    return !stopping();
  };
  return [this, go_on, chore = std::move(chore)](std::uint32_t thread) {
    for (std::size_t sender = thread; sender < reports_.size(); sender += threads_.cpus.size()) {
      chore(Buffers(assignment_, static_cast<std::uint32_t>(sender), connection(), go_on));
    }
  };
}

// For tasks that call into a transport or wait for a kernel.
host::ThreadPool::Task Engine::guarded(host::ThreadPool::Task task) {
  return [this, task = std::move(task)](std::uint32_t thread) {
    try {
      if (!wrecked_) task(thread);
    } catch (const device::TransportAborted&) {
      wrecked_ = true;
      throw;
    }
  };
}

void Engine::enter_thread(unsigned cpu) const {
  topology_.bind_this_thread({&cpu, 1});
  if (assignment_.config.device) assignment_.config.device->make_current();
}

void Engine::poll_until_rest(const std::function<bool()>& poll) {
  constexpr std::uint64_t kIdlePollsToYield = 64;
  constexpr std::uint64_t kIdlePollsToRelax = 4096;
  for (std::uint64_t idle = 0; !stopping(); ++idle) {
    if (poll()) {
      // Updates may be lost among threads, which still leaves the word changed.
      host_activity_.store(host_activity_.load(std::memory_order_relaxed) + 1,
                           std::memory_order_relaxed);
      idle = 0;
    } else if (threads_.yield || idle % kIdlePollsToYield == 0) {
      Word::yield();  // the thread that ends this loop may be waiting for the same core
    } else if (idle > kIdlePollsToRelax) {
      // Nothing needs serving, and hard polling would halve a sender's rate on a sibling thread.
      Word::relax();
    }
  }
}

bool Engine::stopping() const { return Word::load(stop_) != 0; }

}  // namespace perftest::workload
