#include "run/worker.h"

#include <fmt/format.h>
#include <array>
#include <set>
#include <utility>

#include "cli/finish.h"
#include "core/errors.h"
#include "host/thread_pool.h"
#include "run/mailbox.h"
#include "run/row_runner.h"

namespace perftest::run {
namespace {

// The connection that one thread keeps from row to row.
struct KeptConnection {
  std::pair<int, int> ranks{-1, -1};  // this one and its partner
  device::ConnectionCache cache{};
};

// The cap on memory is checked once the row knows what it needs.
void require_within(const control::ClientCaps& caps, const Spec& spec) {
  using Caps = control::ClientCaps;
  const bool has_host_threads = !spec.initiator.issues_on_gpu() || !spec.target.issues_on_gpu();
  if (has_host_threads && spec.senders > Caps::kMostThreads) {
    throw UsageError(fmt::format("-T: the server allows {} threads", Caps::kMostThreads));
  }
  if (spec.timeout > Caps::kLongestTimeout) {
    throw UsageError(
        fmt::format("--timeout: the server allows {}", format_time(Caps::kLongestTimeout)));
  }
  if (spec.duration >= caps.time) {
    throw UsageError(fmt::format(
        "the row would run for {}, and the server allows a client {} in all (its --client-time)",
        format_time(spec.duration.value_or(caps.time)), format_time(caps.time)));
  }
}

class Worker {
 public:
  Worker(host::FileDescriptor socket, const device::Registry& registry, const JobAccess& access)
      : registry_(registry), access_(access), mailbox_(std::move(socket)) {}

  void run() {
    while (const std::optional<control::Message> request = mailbox_.next_request()) {
      if (std::holds_alternative<control::Task>(*request)) {
        run_task();
      } else {
        mailbox_.send(answer(*request));
      }
    }
    on_each_part(second_thread_ ? 2 : 1, [this](std::size_t part) { kept_[part] = {}; });
    kept_by_all_ = {};
    if (mpi_) mpi_->finish_carrying();
    for (const std::string& name : started_libraries_) registry_.mpi_libraries.at(name).stop();
  }

 private:
  // The second part always gets the same thread, to which a kept connection may be tied.
  void on_each_part(std::size_t parts, const std::function<void(std::size_t)>& action) {
    if (parts == 1) return action(0);
    if (!second_thread_) second_thread_.emplace(1);
    second_thread_->start([&](std::uint32_t) { action(1); });
    action(0);
    second_thread_->await_idle();
  }

  void run_task() {
    Mailbox::ActiveTask& active = mailbox_.task();
    on_each_part(active.members.size(), [&](std::size_t part) {
      run_part(active.task, part == 0 ? active.members.front() : active.members.back(),
               kept_[part]);
    });
    mailbox_.finish_task();
  }

  void run_part(const control::Task& task, Mailbox::Member& member, KeptConnection& kept) {
    const std::optional<Spec> spec = spec_or_refusal(task, member.member());
    if (!spec) {
      mailbox_.await_close();
      kept = {};
      return;
    }
    const bool is_for_all = spec->test->participants == Participants::all;
    const std::pair ranks(member.part.host.rank, is_for_all ? -1 : member.part.partner_host.rank);
    member.monitor.allow_silence(control::kSetUpGrace);
    if (kept.ranks != ranks) kept = {ranks};

    RowRunner runner(task,
                     {*spec, member.part, member, member.monitor, registry_, topology_, mpi_.get(),
                      is_for_all ? &kept_by_all_ : &kept.cache, task.parts.size() > 1,
                      task.caps ? std::optional(task.caps->memory_bytes) : std::nullopt},
                     [this](const control::Message& message) { mailbox_.send(message); });
    member.attach(&runner);
    runner.run();
    const RowStatus status = mailbox_.await_close();
    if (status != RowStatus::ok) kept = {};
    if (status == RowStatus::failed && is_for_all) kept_by_all_ = {};
    member.attach(nullptr);
  }

  // The row's options are input, which this rank checks like its own command line.
  std::optional<Spec> spec_or_refusal(const control::Task& task, int member) {
    try {
      Spec spec = cli::spec_from_options(task.options, registry_.inventory, task.server_options);
      if (task.caps) require_within(*task.caps, spec);
      return spec;
    } catch (const UsageError& error) {
      mailbox_.send(control::Failure{task.id, member, RowStatus::failed,
                                     std::string("the row was refused: ") + error.what()});
      mailbox_.send(control::Finished{task.id, member, {}, {}, {}});
      return std::nullopt;
    }
  }

  control::JobReply answer(const control::Message& request) {
    try {
      if (const auto* start = std::get_if<control::StartMpi>(&request)) {
        start_mpi(*start);
        return {};
      }
      if (!mpi_ && !pmix_) pmix_ = access_.connect_to_pmix();
      control::Job* const job = mpi_ ? mpi_.get() : pmix_.get();
      if (job == nullptr) return {.error = "there is no PMIx", .lacks_pmix = true};
      if (const auto* exchange = std::get_if<control::Exchange>(&request)) {
        return job->exchange(*exchange);
      }
      if (const auto* abort = std::get_if<control::AbortJob>(&request)) job->abort(abort->code);
      return {};
    } catch (const std::exception& error) {
      return {error.what()};
    }
  }

  void start_mpi(const control::StartMpi& start) {
    const auto for_each_library = [&](const auto& action) {
      for (const auto& [name, bytes] : start.needs.libraries) {
        action(name, registry_.mpi_libraries.at(name), bytes);
      }
    };
    if (!mpi_) {
      for_each_library([](const auto&, const control::MpiLibrary& library, std::uint64_t) {
        library.before_mpi_starts();
      });
      mpi_ = access_.start_mpi(start.needs.threaded);
      mailbox_.set_mpi(mpi_.get());
    }
    if (!start.with_libraries) return;
    for_each_library(
        [&](const std::string& name, const control::MpiLibrary& library, std::uint64_t bytes) {
          library.start(*mpi_, bytes);
          started_libraries_.insert(name);
        });
  }

  const device::Registry& registry_;
  const JobAccess& access_;
  const host::Topology topology_;
  Mailbox mailbox_;
  std::unique_ptr<control::Job> pmix_;
  std::unique_ptr<control::MpiJob> mpi_;
  std::set<std::string> started_libraries_;
  std::array<KeptConnection, 2> kept_;
  device::ConnectionCache kept_by_all_;  // from one test of all ranks to the next
  std::optional<host::ThreadPool> second_thread_;
};

}  // namespace

void work_for_supervisor(host::FileDescriptor socket, const device::Registry& registry,
                         const JobAccess& job_access) {
  Worker(std::move(socket), registry, job_access).run();
}

}  // namespace perftest::run
