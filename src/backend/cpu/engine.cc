// The cpu backend: each sender is a pinned thread.
#include <algorithm>
#include <atomic>
#include <limits>
#include <tuple>
#include <utility>

#include "backend/cpu/buffers.h"
#include "backend/cpu/group.h"
#include "backend/cpu/kernels.h"
#include "backend/cpu/team.h"
#include "backend/jobs.h"

namespace perftest::cpu {
namespace {

class Engine final : public backend::Engine {
 public:
  Engine(const backend::Assignment& assignment, std::unique_ptr<Kernels> kernels)
      : assignment_(assignment),
        kernels_(std::move(kernels)),
        reports_(assignment.spec.senders),
        histograms_(assignment.role == Role::initiator ? assignment.spec.senders : 0),
        team_(assignment.spec.senders) {}

  ~Engine() override {
    rest();
    if (wrecked_) std::ignore = kernels_.release();
  }

  transport::Connection& connection() override { return kernels_->connection(); }

  // The first task, so the threads pin themselves here, and each is the first to touch its pages.
  void start_fill() override {
    start([this](std::uint32_t sender) {
      assignment_.topology.bind_this_thread({&assignment_.cpus[sender], 1});
      buffers(sender).fill();
    });
  }

  void start_reset() override {
    start([this](std::uint32_t sender) {
      buffers(sender).reset();
      if (!histograms_.empty()) histograms_[sender] = {};
    });
  }

  void start_stretch(const kernel::Stretch& stretch) override {
    for (kernel::Report& report : reports_) report.progress = report.completed = 0;
    start(guarded([this, stretch](std::uint32_t sender) { run_kernel(sender, stretch); }),
          guarded([this](std::uint32_t sender) { serve_peer(sender); }));
  }

  void start_check(std::uint64_t iterations) override {
    start([this, iterations](std::uint32_t sender) {
      if (const auto offset = buffers(sender).check(iterations)) {
        throw backend::wrong_payload(sender, iterations - 1, *offset);
      }
    });
  }

  bool wait(std::chrono::nanoseconds patience) override { return team_.wait(patience); }

  void rest() noexcept override {
    Group::store(&control_.stop, 1);
    team_.await_idle();
  }

  std::uint64_t activity() const override {
    std::uint64_t sum = 0;
    for (const kernel::Report& report : reports_) {
      sum += Group::load(&report.progress) + Group::load(&report.activity);
    }
    return sum;
  }

  std::uint64_t iterations() const override {
    std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
    for (const kernel::Report& report : reports_) {
      least = std::min(least, Group::load(&report.progress));
    }
    return least;
  }

  backend::StretchOutcome outcome() const override {
    return backend::combine(reports_, Clock::get().tick());
  }

  backend::Samples samples() const override {
    return backend::combine(histograms_, Clock::get().tick());
  }

 private:
  void start(Team::Task work, Team::Task afterwards = {}) {
    control_.stop = 0;
    team_.start(std::move(work), std::move(afterwards));
  }

  // For tasks that call into the transport.
  Team::Task guarded(Team::Task task) {
    return [this, task = std::move(task)](std::uint32_t sender) {
      try {
        if (!wrecked_) task(sender);
      } catch (const transport::Wrecked&) {
        wrecked_ = true;
        throw;
      }
    };
  }

  bool stopping() const { return Group::load(&control_.stop) != 0; }

  void note_activity(std::uint32_t sender) {
    Group::store(&reports_[sender].activity, reports_[sender].activity + 1);
  }

  Buffers buffers(std::uint32_t sender) {
    return {assignment_.layout, assignment_.role, sender, connection().memory(), [this, sender] {
              note_activity(sender);
              return !stopping();
            }};
  }

  void run_kernel(std::uint32_t sender, const kernel::Stretch& stretch) {
    kernel::Job job = backend::make_job(assignment_, sender, stretch, Clock::get().tick());
    job.memory = connection().memory();
    job.control = &control_;
    job.report = &reports_[sender];
    job.histogram = histograms_.empty() ? nullptr : &histograms_[sender];
    const Spec& spec = assignment_.spec;
    const kernel::Status status = kernels_->run(sender, spec.level, spec.test->command, job);
    backend::throw_if_failed(status, sender, reports_[sender], connection());
  }

  // The peer's operations, and its closing flush, may need this side's progress.
  void serve_peer(std::uint32_t sender) {
    constexpr std::uint64_t kIdlePollsToYield = 64;
    constexpr std::uint64_t kIdlePollsToRelax = 4096;
    for (std::uint64_t idle = 0; assignment_.target_polls && !stopping(); ++idle) {
      if (kernels_->progress(sender)) {
        note_activity(sender);
        idle = 0;
      } else if (assignment_.yields || idle % kIdlePollsToYield == 0) {
        Group::yield();  // the thread that ends this loop may be waiting for the same core
      } else if (idle > kIdlePollsToRelax) {
        // Nothing needs serving, and hard polling would halve a sender's rate on a sibling thread.
        Group::relax();
      }
    }
  }

  kernel::Control control_;
  backend::Assignment assignment_;
  std::unique_ptr<Kernels> kernels_;
  std::vector<kernel::Report> reports_;
  std::vector<kernel::Histogram> histograms_;
  std::atomic<bool> wrecked_{false};
  Team team_;
};

}  // namespace

std::unique_ptr<backend::Engine> make_engine_over(const backend::Assignment& assignment,
                                                  std::unique_ptr<Kernels> kernels) {
  return std::make_unique<Engine>(assignment, std::move(kernels));
}

}  // namespace perftest::cpu
