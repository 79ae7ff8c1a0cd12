#include "run/mailbox.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "control/socket.h"
#include "core/errors.h"

namespace perftest::run {

using std::chrono::steady_clock;

Mailbox::Member::Member(Mailbox& mailbox, ActiveTask& task, const control::Part& its_part)
    : Group(task.task.group, its_part.member),
      part(its_part),
      monitor(
          [&mailbox] {
            const std::lock_guard lock(mailbox.mutex_);
            mailbox.changed_.notify_all();
          },
          [&mailbox] {
            if (mailbox.job_ != nullptr) mailbox.job_->attend();
          }),
      mailbox_(mailbox),
      task_(task) {}

void Mailbox::Member::send(int to, control::StepBody body) {
  monitor.count_activity();
  control::Step step{task_.task.id, member(), to, std::move(body)};
  if (std::ranges::count(task_.task.parts, to, &control::Part::member) > 0) {
    mailbox_.deliver(task_, std::move(step));
  } else {
    mailbox_.send(step, info().rank_of(to));
  }
}

bool Mailbox::Member::has_message_from(int from) {
  if (mailbox_.job_ != nullptr) mailbox_.job_->attend();
  if (unread_.load(std::memory_order_relaxed) == 0) return false;
  const std::lock_guard lock(mailbox_.mutex_);
  return !inbox_[from].empty();
}

control::StepBody Mailbox::Member::take(int from) {
  const auto lock =
      mailbox_.wait_until([&] { return !inbox_[from].empty() || monitor.is_stopped(); });
  monitor.throw_if_stopped();
  control::StepBody body = std::move(inbox_[from].front());
  inbox_[from].pop_front();
  --unread_;
  return body;
}

void Mailbox::Member::attach(RowRunner* runner) {
  const std::lock_guard lock(mailbox_.mutex_);
  runner_ = runner;
  if (runner != nullptr && task_.is_interrupted) runner->interrupt();
}

Mailbox::Mailbox(host::FileDescriptor socket)
    : socket_(std::move(socket)), listener_([this] { listen(); }) {}

Mailbox::~Mailbox() {
  ::shutdown(socket_.get(), SHUT_RD);
  listener_.join();
}

void Mailbox::send(const control::Message& message, int to_rank) {
  const std::string bytes = control::pack({.to = to_rank, .payload = control::encode(message)});
  const std::lock_guard lock(send_mutex_);
  for (std::string_view left = bytes; !left.empty();) {
    const ssize_t sent = ::send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;  // the listener finds the socket closed
    left.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

void Mailbox::listen() {
  control::FrameReader reader;
  std::shared_ptr<ActiveTask> task;
  auto last_status = steady_clock::now();
  try {
    for (;;) {
      const bool was_idle = std::exchange(task, find_task()) != task;
      if (was_idle) last_status = steady_clock::now();
      int sleep_ms = -1;
      if (task) {
        const control::Duration period = std::min(
            control::heartbeat_period(task->task.timeout),
            task->task.shows_progress ? control::kProgressPeriod : std::chrono::minutes(1));
        if (steady_clock::now() - last_status >= period) {
          send_status(*task);
          last_status = steady_clock::now();
        }
        sleep_ms = static_cast<int>(
            std::chrono::ceil<std::chrono::milliseconds>(
                std::max<control::Duration>(last_status + period - steady_clock::now(), {}))
                .count());
      }
      pollfd entry{socket_.get(), POLLIN, 0};
      if (::poll(&entry, 1, sleep_ms) <= 0) continue;
      reader.read_from(socket_);
      while (const auto frame = reader.take()) receive(control::decode(frame->payload));
    }
  } catch (const PeerLost&) {
    // The supervisor has no more for this worker to do.
  } catch (const std::exception& error) {
    // Without this thread nothing can tell the others to stop.
    std::fprintf(stderr, "perftest: a worker cannot go on: %s\n", error.what());
    std::_Exit(static_cast<int>(ExitCode::failure));
  }
  if (const auto abandoned = find_task()) cancel(*abandoned);
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

std::shared_ptr<Mailbox::ActiveTask> Mailbox::find_task(std::optional<std::uint64_t> id) {
  const std::lock_guard lock(mutex_);
  return task_ && id.value_or(task_->task.id) == task_->task.id ? task_ : nullptr;
}

void Mailbox::receive(control::Message message) {
  if (auto* step = std::get_if<control::Step>(&message)) {
    if (const auto task = find_task(step->task)) deliver(*task, std::move(*step));
    return;
  }
  if (const auto* order = std::get_if<control::Cancel>(&message)) {
    if (const auto task = find_task(order->task)) cancel(*task);
    return;
  }

  const std::lock_guard lock(mutex_);
  if (const auto* close = std::get_if<control::Close>(&message)) {
    if (task_) task_->final_status = close->status;
  } else if (std::holds_alternative<control::Interrupt>(message)) {
    if (!task_) return;
    task_->is_interrupted = true;
    for (const Member& member : task_->members) {
      if (member.runner_ != nullptr) member.runner_->interrupt();
    }
  } else if (auto* frame = std::get_if<control::Carried>(&message);
             frame != nullptr && !frame->payload.empty()) {
    frames_for_mpi_.push_back(std::move(*frame));
  } else {
    // The other members' first steps may come before the task has been started.
    if (const auto* task = std::get_if<control::Task>(&message)) {
      task_ = std::make_shared<ActiveTask>(ActiveTask{*task});
      for (const control::Part& part : task_->task.parts) {
        task_->members.emplace_back(*this, *task_, part);
      }
    }
    requests_.push_back(std::move(message));
  }
  changed_.notify_all();
}

void Mailbox::deliver(ActiveTask& task, control::Step step) {
  constexpr std::size_t kMostUnread = 16;
  const auto member = std::ranges::find(task.members, step.to, &Member::member);
  if (member == task.members.end() || step.from < 0 || step.from >= member->size()) return;
  if (const auto* extension = std::get_if<control::Extension>(&step.body)) {
    return member->monitor.extend_stretch(extension->extent);
  }
  std::unique_lock lock(mutex_);
  std::deque<control::StepBody>& inbox = member->inbox_[step.from];
  if (inbox.size() == kMostUnread) {
    lock.unlock();
    return member->monitor.stop(std::make_exception_ptr(Malformed()));
  }
  inbox.push_back(std::move(step.body));
  ++member->unread_;
  lock.unlock();
  changed_.notify_all();
}

void Mailbox::cancel(ActiveTask& task) {
  for (Member& member : task.members) {
    member.monitor.stop(std::make_exception_ptr(workload::Cancelled()));
  }
}

void Mailbox::send_status(ActiveTask& task) {
  control::Status status{task.task.id};
  bool has_moved = false;
  std::unique_lock lock(mutex_);
  for (Member& member : task.members) {
    has_moved |= member.monitor.has_moved(steady_clock::now());
    const bool speaks_for_all = task.members.size() == 1 || member.leads();
    if (speaks_for_all && member.runner_ != nullptr) status = member.runner_->status();
  }
  lock.unlock();
  status.moved = has_moved;
  send(status);
}

std::unique_lock<std::mutex> Mailbox::wait_until(const std::function<bool()>& done) {
  // MPI's own waits spin, on a core that a sender may need. This one sleeps, for longer as it goes.
  constexpr std::chrono::nanoseconds kShortest = std::chrono::microseconds(20);
  constexpr std::chrono::nanoseconds kLongest = std::chrono::milliseconds(20);
  std::unique_lock lock(mutex_);
  for (auto quiet_since = steady_clock::now(); carries_channel_ && !done();) {
    const std::uint64_t before = carried_frames_;
    lock.unlock();
    job_->attend();
    lock.lock();
    if (carried_frames_ != before) quiet_since = steady_clock::now();
    changed_.wait_for(lock,
                      std::clamp<std::chrono::nanoseconds>((steady_clock::now() - quiet_since) / 4,
                                                           kShortest, kLongest),
                      [&] { return done() || !frames_for_mpi_.empty(); });
  }
  changed_.wait(lock, done);
  return lock;
}

void Mailbox::start_carrying() {
  const auto next_outgoing = [this]() -> std::optional<control::Carried> {
    const std::lock_guard lock(mutex_);
    if (frames_for_mpi_.empty()) return std::nullopt;
    control::Carried frame = std::move(frames_for_mpi_.front());
    frames_for_mpi_.pop_front();
    ++carried_frames_;
    return frame;
  };
  job_->carry_channel(next_outgoing, [this](const control::Carried& frame) {
    ++carried_frames_;
    send(frame);
  });
  carries_channel_ = true;
}

std::optional<control::Message> Mailbox::next_request() {
  for (;;) {
    auto lock = wait_until([this] { return !requests_.empty() || is_closed_; });
    if (requests_.empty()) return std::nullopt;
    control::Message request = std::move(requests_.front());
    requests_.pop_front();
    if (!std::holds_alternative<control::Carried>(request)) return request;
    start_carrying();
  }
}

Mailbox::ActiveTask& Mailbox::task() { return *find_task(); }

RowStatus Mailbox::await_close() {
  const auto lock = wait_until([this] { return task_->final_status || is_closed_; });
  return task_->final_status.value_or(RowStatus::failed);
}

void Mailbox::finish_task() {
  std::unique_lock lock(mutex_);
  const std::uint64_t id = std::exchange(task_, nullptr)->task.id;
  lock.unlock();
  send(control::Closed{id});
}

}  // namespace perftest::run
