#include "run/group_task.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "core/units.h"

namespace perftest::run {

using control::describe_rank;

GroupTask::GroupTask(control::EventLoop& loop, control::Channel& channel, control::Task task,
                     const std::map<int, Variables>& own_variables, control::Duration set_up_grace,
                     std::function<void()> on_over)
    : channel_(channel),
      id_(task.id),
      timeout_(task.timeout),
      set_up_grace_(set_up_grace),
      is_load_(task.is_load),
      on_over_(std::move(on_over)),
      reports_(task.parts.size()),
      unfinished_(task.parts.size()),
      standstill_(loop, [this] { on_standstill(); }),
      interrupt_limit_(loop, [this] { on_interrupt_limit(); }) {
  std::map<int, std::vector<control::Part>> parts;
  for (control::Part& part : std::exchange(task.parts, {})) {
    // A worker looks at its own network devices, so a task need not carry them.
    part.host.devices.clear();
    part.partner_host.devices.clear();
    hosts_.push_back(part.host);
    const int rank = supervisor_of(part.host);
    participants_[rank].members.push_back(part.member);
    ++participants_[rank].unfinished;
    parts[rank].push_back(std::move(part));
  }
  open_ = participants_.size();

  const bool shows_progress = task.shows_progress;
  const Variables common = task.variables;
  for (auto& [rank, own] : parts) {
    std::ranges::stable_sort(own, {}, [](const control::Part& part) { return part.host.rank; });
    task.parts = std::move(own);
    task.shows_progress = shows_progress && rank == 0;
    task.variables = own_variables.contains(rank) ? own_variables.at(rank) : common;
    channel.send(rank, task);
    if (!is_load_) channel.set_timeout(rank, timeout_);
  }
  standstill_.start(timeout_ + control::kSetUpGrace);
}

std::vector<int> GroupTask::supervisors() const {
  std::vector<int> ranks;
  ranks.reserve(participants_.size());
  for (const auto& [rank, participant] : participants_) ranks.push_back(rank);
  return ranks;
}

bool GroupTask::has_member(int rank, int member) const {
  return std::ranges::count(participants_.at(rank).members, member) > 0;
}

void GroupTask::on_message(int from, const control::Message& message) {
  Participant& participant = participants_.at(from);
  if (participant.is_closed) return;
  if (const auto* status = std::get_if<control::Status>(&message)) {
    const bool has_advanced = status->phase > participant.phase;
    participant.phase = std::max(participant.phase, status->phase);
    if ((status->moved || has_advanced) && standstill_.is_running()) standstill_.start(timeout_);
  } else if (const auto* failure = std::get_if<control::Failure>(&message)) {
    on_failure(participant, *failure);
  } else if (const auto* finished = std::get_if<control::Finished>(&message)) {
    on_finished(participant, *finished);
  } else if (const auto* closed = std::get_if<control::Closed>(&message)) {
    on_closed(from, *closed);
  }
}

void GroupTask::on_failure(Participant& participant, const control::Failure& failure) {
  if (std::ranges::count(participant.members, failure.member) == 0 ||
      failure.status == RowStatus::ok) {
    throw Malformed();
  }
  const HostInfo& host = hosts_[static_cast<std::size_t>(failure.member)];
  // What this machine lacks needs no address.
  const bool goes_without_saying =
      failure.status == RowStatus::skipped && (host.machine_id == channel_.host_of(0).machine_id);
  fail(failure.status, goes_without_saying
                           ? failure.reason
                           : fmt::format("{} ({}, in {})", failure.reason, describe_rank(host),
                                         name_of(failure.phase)));
}

void GroupTask::on_finished(Participant& participant, const control::Finished& finished) {
  if (std::ranges::count(participant.members, finished.member) == 0) throw Malformed();
  std::optional<control::Finished>& report = reports_[static_cast<std::size_t>(finished.member)];
  const bool lacks_totals = finished.member == 0 && !finished.measurement.totals;
  if (report || (status_ == RowStatus::ok && lacks_totals)) throw Malformed();
  report = finished;
  --participant.unfinished;
  --unfinished_;
  advance();
}

void GroupTask::on_closed(int rank, const control::Closed& closed) {
  constexpr std::size_t kMostCauses = 3;
  if (closed.worker_end.empty() && !is_closing_) throw Malformed();
  if (limit_hint_.empty()) limit_hint_ = closed.limit_hint;
  const std::string who = describe_rank(channel_.host_of(rank));
  if (closed.worker_end.empty()) {
    if (last_message_.empty() && !closed.last_message.empty()) {
      last_message_ = fmt::format("{} last printed: {}", who, closed.last_message);
    }
  } else {
    // This may follow from an earlier failure, or be its cause, so the reason has both.
    ended_workers_.push_back(rank);
    const std::string cause =
        fmt::format("in {} the worker of {} {}{}{}", name_of(participants_.at(rank).phase), who,
                    closed.worker_end,
                    closed.last_message.empty() ? "" : ", after printing: ", closed.last_message);
    if (status_ != RowStatus::ok && causes_.size() < kMostCauses) causes_.push_back(cause);
    participants_.at(rank).is_closed = true;
    fail(RowStatus::failed, cause);
    status_ = RowStatus::failed;
  }
  remove(rank);
}

void GroupTask::on_loss(int rank) {
  Participant& participant = participants_.at(rank);
  if (participant.is_closed) return;
  participant.is_closed = true;
  // A row that all have verified stands.
  if (!lost_rank_ && !(is_closing_ && status_ == RowStatus::ok)) {
    lost_rank_ = rank;
    loss_ = channel_.describe_loss(rank, std::max(participant.phase, leaders_phase()));
    status_ = RowStatus::failed;
  }
  if (!std::exchange(has_lost_rank_, true)) cancel_all();
  remove(rank);
}

void GroupTask::on_standstill() {
  const std::string who =
      hosts_.size() > 2 ? fmt::format("{} ranks", hosts_.size())
      : hosts_.front().rank == hosts_.back().rank
          ? describe_rank(hosts_.front())
          : fmt::format("{} and {}", describe_rank(hosts_.front()), describe_rank(hosts_.back()));
  fail(RowStatus::failed, fmt::format("nothing has moved for {} (--timeout) ({}, in {})",
                                      format_time(timeout_), who, name_of(leaders_phase())));
}

void GroupTask::interrupt() {
  if (std::exchange(is_interrupted_, true) || is_closing_) return;
  if (leaders_phase() == Phase::set_up) return on_interrupt_limit();
  channel_.send(supervisor_of(hosts_.front()), control::Interrupt{id_});
  interrupt_limit_.start(control::kInterruptLimit);
}

void GroupTask::end_load() {
  if (!has_reached(Phase::timed)) return interrupt();
  if (!is_closing_) channel_.send(supervisor_of(hosts_.front()), control::Interrupt{id_});
}

void GroupTask::on_interrupt_limit() {
  if (leaders_phase() == Phase::verification) return;
  fail(RowStatus::skipped, fmt::format("interrupted in {}", name_of(leaders_phase())));
}

void GroupTask::abandon() {
  if (open_ == 0) return;
  if (!is_closing_) fail(RowStatus::skipped, "interrupted, with no time left to verify it");
  for (auto& [rank, participant] : participants_) participant.is_closed = true;
  open_ = 0;
  on_over_();
}

// Only the first failure counts, since later ones mostly follow from it.
void GroupTask::fail(RowStatus status, const std::string& reason) {
  if (status_ != RowStatus::ok) return;
  status_ = status;
  causes_ = {reason};
  cancel_all();
}

void GroupTask::cancel_all() {
  standstill_.stop();
  interrupt_limit_.stop();
  for (const auto& [rank, participant] : participants_) {
    if (!participant.is_closed) channel_.send(rank, control::Cancel{id_, stop_limit()});
  }
}

control::Duration GroupTask::stop_limit() const {
  return has_lost_rank_ ? control::kShortStopLimit : control::kStopLimit;
}

void GroupTask::remove(int rank) {
  Participant& participant = participants_.at(rank);
  participant.is_closed = true;
  unfinished_ -= std::exchange(participant.unfinished, 0);
  if (!is_load_) channel_.set_timeout(rank, std::nullopt);
  if (--open_ > 0) return advance();
  standstill_.stop();
  interrupt_limit_.stop();
  on_over_();
}

// No member closes its connection while another's senders may still use it.
void GroupTask::advance() {
  if (unfinished_ > 0 || std::exchange(is_closing_, true)) return;
  standstill_.stop();
  interrupt_limit_.stop();
  const control::Close close{
      id_, status_, ending().reason,
      status_ == RowStatus::failed ? stop_limit() : timeout_ + set_up_grace_};
  for (const auto& [rank, participant] : participants_) {
    if (!participant.is_closed) channel_.send(rank, close);
  }
}

// With -l there is one supervisor, whose worker runs both ranks.
int GroupTask::supervisor_of(const HostInfo& member) const {
  return std::min(member.rank, channel_.size() - 1);
}

Phase GroupTask::leaders_phase() const {
  return participants_.at(supervisor_of(hosts_.front())).phase;
}

GroupTask::Ending GroupTask::ending() const {
  // A loss outranks the errors that it causes, even those that were seen first.
  if (lost_rank_) return {status_, loss_};
  if (status_ == RowStatus::ok) return {};
  std::vector<std::string> parts = causes_;
  if (!limit_hint_.empty()) parts.insert(parts.begin() + 1, limit_hint_);
  if (!last_message_.empty()) parts.push_back(last_message_);
  return {status_, join(parts, "; "), is_interrupted_ && status_ == RowStatus::skipped};
}

}  // namespace perftest::run
