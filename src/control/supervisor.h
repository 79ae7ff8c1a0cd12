// The process of a rank that the user or the launcher started. It calls no communication library,
// so it outlives whatever one does: it gives tasks to workers, and ends a worker that hangs.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "control/channel.h"
#include "control/worker_process.h"

namespace perftest::control {

// Most rows run in one worker, which keeps its connections between them and is replaced after a
// failure. MPI can start only once in a job, so rows that call it have a worker of their own, which
// is never replaced. Each task of --load has a worker of its own, beside the row's.
class Supervisor final : private Channel::Listener {
 public:
  struct EndedTask {
    RowOptions options;
    RowStatus status;
    std::string reason;
  };

  // `server_options` are those of a server's own command line.
  Supervisor(EventLoop& loop, Channel& channel, Duration timeout, StartWorker start_worker,
             RowOptions server_options = {});
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // On a rank other than 0. Runs the loop, and `between_events`, until the rank is dismissed or has
  // lost rank 0. Once it is `interrupted`, rank 0 has kInterruptLimit to dismiss it.
  void serve(const std::function<bool()>& interrupted, const std::function<void()>& between_events);

  // For a server, which says how each row went.
  std::deque<EndedTask> take_ended_tasks() { return std::exchange(ended_tasks_, {}); }
  const std::optional<Dismiss>& dismissal() const { return dismissal_; }
  // The phase of the latest task.
  Phase phase() const { return phase_; }

  // For a rank that is not part of a launcher's job, such as a server.
  void refuse_mpi() { refuses_mpi_ = true; }

  // For a server that stays.
  void cap_client(const ClientCaps& caps) { caps_ = caps; }

  // Sends a StartMpi, an Exchange or an AbortJob to the worker that talks to the launcher, which is
  // killed unless it answers within `limit`.
  void ask_launcher(const Message& request, Duration limit);
  // The answer, once it is there.
  const std::optional<JobReply>& launcher_reply() const { return launcher_reply_; }
  // Ends that worker unless it has started MPI, and waits for it.
  void release_launcher();
  bool has_started_mpi() const { return has_started_mpi_; }
  // From now on MPI carries the frames of the peers that the channel has no socket to.
  void carry_channel_over_mpi();

  // Ends the workers, and waits for them. Returns what went wrong as MPI ended, if anything did.
  std::string end_workers(bool finalises_mpi);
  // Kills the workers of the running tasks. `cause` follows "the worker" in their rows' reasons.
  void abandon_tasks(const std::string& cause = "was killed");

 private:
  enum class Asker : std::uint8_t { this_rank, coordinator };
  struct Worker;
  struct RunningTask {
    Task task;
    Worker* worker;
    std::size_t unfinished_parts;
    std::optional<Close> close{};
  };

  void on_message(int from, const Message& message) override;
  void start_task(Task task);
  void cancel_task(const Cancel& cancel);
  void close_task(const Close& close);
  void end_task(std::uint64_t id, const std::string& worker_end);
  bool has_room_for(const Task& task) const;
  // Both return null if there is no such task.
  RunningTask* find_task(std::uint64_t id);
  RunningTask* task_of(const Worker& worker);

  Worker& start_worker(const Variables& variables);
  Worker& worker_for(const Task& task);
  void on_worker_frame(Worker& worker, Frame frame);
  void pass_to_launcher(Asker asker, const Message& request, Duration limit);
  void answer_for_launcher(const JobReply& reply);
  void retire(Worker*& worker, Duration limit);
  void end_worker(Worker& worker, const std::string& cause);

  EventLoop& loop_;
  Channel& channel_;
  Duration timeout_;
  StartWorker start_worker_;
  RowOptions server_options_;
  std::optional<ClientCaps> caps_;

  std::list<Worker> workers_;  // those below, and those that have yet to exit
  Worker* row_worker_ = nullptr;
  Worker* launcher_worker_ = nullptr;
  std::uint32_t round_ = 0;  // that the row worker was started for
  Variables variables_;      // and that it was started with
  bool has_started_mpi_ = false;
  std::string mpi_end_;  // how the worker that had MPI ended

  std::map<std::uint64_t, RunningTask> running_;  // by id
  Phase phase_ = Phase::set_up;
  std::deque<EndedTask> ended_tasks_;
  // Who made each unanswered request. The coordinator may ask while this rank still joins.
  std::deque<Asker> askers_;
  bool refuses_mpi_ = false;
  std::optional<JobReply> launcher_reply_;
  std::optional<Dismiss> dismissal_;
};

}  // namespace perftest::control
