#include "control/supervisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/units.h"
#include "host/limits.h"

namespace perftest::control {

struct Supervisor::Worker {
  explicit Worker(Supervisor& owner)
      : silence(owner.loop_,
                [this, &owner] {
                  owner.end_worker(*this,
                                   fmt::format("was killed, having been silent for {} (--timeout)",
                                               format_time(owner.task_of(*this)->task.timeout)));
                }),
        deadline(owner.loop_, [this, &owner] { owner.end_worker(*this, overdue); }) {}

  void send(const Message& message) { socket.value().send({.payload = encode(message)}); }

  void set_deadline(Duration limit, std::string cause) {
    overdue = std::move(cause);
    deadline.start(limit);
  }

  std::unique_ptr<WorkerProcess> process;
  std::optional<FrameSocket> socket;
  Timer silence;  // runs during a task
  Timer deadline;
  std::string overdue;  // what to say of the worker if the deadline passes
};

Supervisor::Supervisor(EventLoop& loop, Channel& channel, Duration timeout,
                       StartWorker start_worker, RowOptions server_options)
    : loop_(loop),
      channel_(channel),
      timeout_(timeout),
      start_worker_(std::move(start_worker)),
      server_options_(std::move(server_options)) {
  channel.add_listener(*this);
}

Supervisor::~Supervisor() { channel_.remove_listener(*this); }

void Supervisor::serve(const std::function<bool()>& interrupted,
                       const std::function<void()>& between_events) {
  const auto is_over = [&] {
    between_events();
    return dismissal_ || channel_.state_of(0) == Channel::State::lost;
  };
  loop_.run_until([&] { return is_over() || interrupted(); });
  loop_.run_until(is_over, kInterruptLimit);
}

void Supervisor::on_message(int from, const Message& message) {
  if (const auto* step = std::get_if<Step>(&message)) {
    if (const RunningTask* running = find_task(step->task)) running->worker->send(message);
  } else if (from != 0) {
    return;
  } else if (const auto* task = std::get_if<Task>(&message)) {
    start_task(*task);
  } else if (const auto* interrupt = std::get_if<Interrupt>(&message)) {
    if (const RunningTask* running = find_task(interrupt->task)) running->worker->send(message);
  } else if (const auto* cancel = std::get_if<Cancel>(&message)) {
    cancel_task(*cancel);
  } else if (const auto* close = std::get_if<Close>(&message)) {
    close_task(*close);
  } else if (std::holds_alternative<StartMpi>(message)) {
    if (refuses_mpi_) throw Malformed();
    pass_to_launcher(Asker::coordinator, message, launcher_limit(timeout_));
  } else if (const auto* dismiss = std::get_if<Dismiss>(&message)) {
    dismissal_ = *dismiss;
    if (channel_.rank() == 0) return;
    channel_.send(0, Goodbye{});
    channel_.let_leave(0);
  }
}

Supervisor::RunningTask* Supervisor::find_task(std::uint64_t id) {
  const auto found = running_.find(id);
  return found == running_.end() ? nullptr : &found->second;
}

Supervisor::RunningTask* Supervisor::task_of(const Worker& worker) {
  for (auto& [id, running] : running_) {
    if (running.worker == &worker) return &running;
  }
  return nullptr;
}

// A client has one pair of ranks, and so one task of --load.
bool Supervisor::has_room_for(const Task& task) const {
  const auto alike = std::ranges::count_if(
      running_, [&](const auto& entry) { return entry.second.task.is_load == task.is_load; });
  const std::size_t most = task.is_load && channel_.size() > 2 ? kMostLoadTasks : 1;
  return !running_.contains(task.id) && static_cast<std::size_t>(alike) < most;
}

void Supervisor::start_task(Task task) {
  const std::vector<unsigned>& own_cpus = channel_.host_of(channel_.rank()).cpus;
  const auto is_own = [&](unsigned cpu) { return std::ranges::count(own_cpus, cpu) > 0; };
  const auto has_own_cpus = [&](const Part& part) {
    return channel_.rank() == 0 || std::ranges::all_of(part.cpus.cpus, is_own);
  };
  if (!has_room_for(task) || !std::ranges::all_of(task.parts, has_own_cpus) ||
      task.group.size > std::max(channel_.size(), 2)) {
    throw Malformed();
  }
  task.server_options = server_options_;
  task.caps = caps_;
  if (caps_) task.timeout = std::min(task.timeout, ClientCaps::kLongestTimeout);
  phase_ = Phase::set_up;
  try {
    Worker& worker = worker_for(task);
    worker.process->begin_task();
    worker.send(task);
    worker.silence.start(task.timeout + kSetUpGrace);
    if (!task.is_load) channel_.set_timeout(0, task.timeout);
    running_.emplace(task.id, RunningTask{task, &worker, task.parts.size()});
  } catch (const std::runtime_error& error) {
    channel_.send(0, Closed{task.id, fmt::format("is missing ({})", error.what()), "",
                            host::name_exhausted_limit(error.what())});
  }
}

Supervisor::Worker& Supervisor::worker_for(const Task& task) {
  if (task.is_load) return start_worker(task.variables);
  if (task.uses_mpi) {
    if (launcher_worker_ != nullptr && has_started_mpi_) return *launcher_worker_;
    throw std::runtime_error(mpi_end_.empty() ? "MPI has not started" : "it " + mpi_end_);
  }
  if (round_ != task.round || variables_ != task.variables) retire(row_worker_, kExitLimit);
  round_ = task.round;
  variables_ = task.variables;
  if (row_worker_ == nullptr) row_worker_ = &start_worker(variables_);
  return *row_worker_;
}

Supervisor::Worker& Supervisor::start_worker(const Variables& variables) {
  auto [near, far] = make_socket_pair();
  std::unique_ptr<WorkerProcess> process = start_worker_(loop_, std::move(far), variables);
  Worker& worker = workers_.emplace_back(*this);
  worker.process = std::move(process);
  worker.socket.emplace(
      loop_, std::move(near),
      [this, &worker](Frame frame) { on_worker_frame(worker, std::move(frame)); },
      [this, &worker](const std::string& /*cause*/) { end_worker(worker, ""); });
  return worker;
}

void Supervisor::cancel_task(const Cancel& cancel) {
  if (!running_.contains(cancel.task)) return;
  RunningTask& running = running_.at(cancel.task);
  if (running.unfinished_parts == 0 && !running.close) return;
  running.worker->send(cancel);
  running.worker->set_deadline(cancel.limit,
                               "was killed, since a call into a library did not return");
}

void Supervisor::close_task(const Close& close) {
  if (!running_.contains(close.task)) return;
  RunningTask& running = running_.at(close.task);
  running.close = close;
  running.worker->send(close);
  running.worker->set_deadline(close.limit, "was killed, since it could not close its connection");
}

void Supervisor::on_worker_frame(Worker& worker, Frame frame) {
  RunningTask* const running = task_of(worker);
  if (running != nullptr) worker.silence.start(running->task.timeout);
  if (frame.to != Frame::kNoRank) return channel_.send(frame.to, std::move(frame.payload));

  const Message message = decode(frame.payload);
  if (const auto* carried = std::get_if<Carried>(&message)) {
    return channel_.receive_carried({carried->from, carried->to, carried->payload});
  }
  if (const auto* reply = std::get_if<JobReply>(&message)) {
    if (askers_.size() == 1) worker.deadline.stop();
    return answer_for_launcher(*reply);
  }
  if (running == nullptr) return;
  if (std::holds_alternative<Closed>(message)) return end_task(running->task.id, "");
  if (const auto* status = std::get_if<Status>(&message)) phase_ = status->phase;
  if (std::holds_alternative<Finished>(message) && --running->unfinished_parts == 0) {
    worker.deadline.stop();
  }
  channel_.send(0, std::move(frame.payload));
}

void Supervisor::end_task(std::uint64_t id, const std::string& worker_end) {
  RunningTask running = std::move(running_.extract(id).mapped());
  Worker& worker = *running.worker;
  worker.silence.stop();
  worker.deadline.stop();

  Closed closed{running.task.id, worker_end};
  const bool has_failed = !worker_end.empty() || running.close.value().status == RowStatus::failed;
  const std::string reason = running.close ? running.close->reason : "";
  // A row may be skipped because a library could not open a device within a limit.
  const bool is_ok = !has_failed && running.close->status == RowStatus::ok;
  const std::string message = is_ok ? "" : worker.process->take_last_message();
  if (has_failed) closed.last_message = message;
  closed.limit_hint = host::name_exhausted_limit(reason + ' ' + worker_end + ' ' + message);
  channel_.send(0, closed);
  if (running.task.is_load) {
    if (worker_end.empty()) retire(running.worker, kExitLimit);
    return;
  }
  channel_.set_timeout(0, std::nullopt);
  ended_tasks_.push_back({std::move(running.task.options),
                          has_failed ? RowStatus::failed : running.close->status,
                          worker_end.empty() ? reason : "the worker " + worker_end});
  // A library that has seen a failure may hold anything, so the next row gets a fresh process.
  if (has_failed && worker_end.empty() && &worker == row_worker_) retire(row_worker_, kExitLimit);
}

void Supervisor::abandon_tasks(const std::string& cause) {
  while (!running_.empty()) end_worker(*running_.begin()->second.worker, cause);
}

// `cause` is empty if the worker has ended by itself.
void Supervisor::end_worker(Worker& worker, const std::string& cause) {
  const std::string own_end = worker.process->end();
  const std::string end = cause.empty() ? own_end : cause;
  const std::string unexpected_end = end.empty() ? "exited" : end;
  if (const RunningTask* running = task_of(worker)) end_task(running->task.id, unexpected_end);
  if (&worker == row_worker_) row_worker_ = nullptr;
  if (&worker == launcher_worker_) {
    launcher_worker_ = nullptr;
    if (has_started_mpi_) mpi_end_ = end;
    const std::string message = worker.process->take_last_message();
    const JobReply failure{fmt::format("the worker of {} {}{}{}",
                                       describe_rank(channel_.host_of(channel_.rank())),
                                       unexpected_end, message.empty() ? "" : ": ", message)};
    while (!askers_.empty()) answer_for_launcher(failure);
  }
  workers_.remove_if([&](const Worker& each) { return &each == &worker; });
}

void Supervisor::retire(Worker*& worker, Duration limit) {
  if (worker == nullptr) return;
  worker->socket.value().finish_sending();
  worker->set_deadline(limit, "");
  worker = nullptr;
}

void Supervisor::ask_launcher(const Message& request, Duration limit) {
  launcher_reply_.reset();
  pass_to_launcher(Asker::this_rank, request, limit);
}

void Supervisor::pass_to_launcher(Asker asker, const Message& request, Duration limit) {
  askers_.push_back(asker);
  try {
    if (launcher_worker_ == nullptr) {
      if (has_started_mpi_) throw std::runtime_error("the worker that had MPI " + mpi_end_);
      launcher_worker_ = &start_worker({});
    }
  } catch (const std::runtime_error& error) {
    return answer_for_launcher({error.what()});
  }
  has_started_mpi_ = has_started_mpi_ || std::holds_alternative<StartMpi>(request);
  launcher_worker_->send(request);
  launcher_worker_->set_deadline(
      limit, fmt::format("was killed after waiting {} for the other ranks (--timeout)",
                         format_time(limit)));
}

void Supervisor::answer_for_launcher(const JobReply& reply) {
  if (askers_.empty()) return;
  if (askers_.front() == Asker::coordinator) {
    channel_.send(0, reply);
  } else {
    launcher_reply_ = reply;
  }
  askers_.pop_front();
}

void Supervisor::release_launcher() {
  if (launcher_worker_ == nullptr || has_started_mpi_) return;
  launcher_worker_->socket.value().finish_sending();
  launcher_worker_->set_deadline(kExitLimit, "");
  loop_.run_until([this] { return launcher_worker_ == nullptr; });
}

void Supervisor::carry_channel_over_mpi() {
  const auto carry = [this](const Frame& frame) {
    if (launcher_worker_ != nullptr) {
      launcher_worker_->send(Carried{frame.from, frame.to, frame.payload});
    }
  };
  carry({});
  channel_.add_carrier(carry);
}

std::string Supervisor::end_workers(bool finalises_mpi) {
  abandon_tasks();
  retire(row_worker_, kExitLimit);
  const bool finalises = finalises_mpi && launcher_worker_ != nullptr;
  if (finalises) {
    const Duration limit = launcher_limit(timeout_);
    launcher_worker_->socket.value().finish_sending();
    launcher_worker_->set_deadline(
        limit,
        fmt::format("was killed, since MPI did not end within {} (--timeout)", format_time(limit)));
  } else if (launcher_worker_ != nullptr) {
    end_worker(*launcher_worker_, "was killed");
  }
  loop_.run_until([this] { return workers_.empty(); });
  return finalises ? mpi_end_ : "";
}

}  // namespace perftest::control
