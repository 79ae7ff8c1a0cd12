#include "run/task_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <utility>

#include "core/text.h"
#include "run/figures.h"
#include "run/pooling.h"

namespace perftest::run {
namespace {

using State = control::Channel::State;

std::optional<std::uint64_t> task_of(const control::Message& message) {
  return std::visit(
      [](const auto& each) -> std::optional<std::uint64_t> {
        if constexpr (requires { each.task; }) return each.task;
        return std::nullopt;
      },
      message);
}

}  // namespace

Measurement without_figures(const Spec& spec, RowStatus status, std::string reason) {
  Measurement measurement{record_of(spec)};
  mark_not_ok(measurement.record, status, std::move(reason));
  return measurement;
}

TaskRunner::TaskRunner(control::EventLoop& loop, control::Channel& channel, Config config)
    : loop_(loop), channel_(channel), config_(std::move(config)), launcher_kills_(loop, [] {}) {
  channel.add_listener(*this);
}

TaskRunner::~TaskRunner() { channel_.remove_listener(*this); }

void TaskRunner::on_message(int from, const control::Message& message) {
  if (std::holds_alternative<control::Goodbye>(message) && is_dismissing_) {
    return channel_.let_leave(from);
  }
  if (const auto* reply = std::get_if<control::JobReply>(&message)) {
    if (starting_mpi_.erase(from) > 0 && mpi_error_.empty()) mpi_error_ = reply->error;
    return;
  }
  const auto found = tasks_.find(task_of(message).value_or(0));
  if (found == tasks_.end() || !found->second.task->has_supervisor(from)) return;
  RunningTask& running = found->second;
  if (const auto* points = std::get_if<control::Points>(&message)) {
    if (!running.task->has_member(from, points->member)) throw Malformed();
    running.points.add(*points);
    tasks_with_points_.insert(found->first);
  }
  if (!running.is_load) {
    const auto* status = std::get_if<control::Status>(&message);
    if (status != nullptr && from == 0) status_ = *status;
    if (const auto* interim = std::get_if<control::Interim>(&message)) interim_ = interim->so_far;
  }
  running.task->on_message(from, message);
}

void TaskRunner::on_loss(int peer) {
  for (auto& [id, running] : tasks_) {
    if (running.task->has_supervisor(peer)) running.task->on_loss(peer);
  }
}

void TaskRunner::start_mpi(const std::function<control::MpiNeeds()>& needs) {
  if (std::exchange(has_asked_for_mpi_, true)) return;
  if (!has_lost_rank()) {
    const control::StartMpi start{needs()};
    for (int rank = 0; rank < channel_.size(); ++rank) {
      starting_mpi_.insert(rank);
      channel_.send(rank, start);
    }
    loop_.run_until([this] {
      return starting_mpi_.empty() || !mpi_error_.empty() || has_lost_rank() ||
             config_.interrupted();
    });
    if (starting_mpi_.empty() || !mpi_error_.empty()) return;
  }
  mpi_error_ = has_lost_rank() ? "it needs all ranks, and one is lost" : "it was interrupted";
}

bool TaskRunner::can_finalise_mpi() const {
  return !has_lost_rank() && !has_abandoned_task_ && mpi_error_.empty() &&
         ranks_without_mpi_.empty();
}

Measurement TaskRunner::run_beside(const RowRun& row, Assignment assignment, const RowRun& load,
                                   LoadPlan plan) {
  // For the queues on the way to fill.
  constexpr control::Duration kHeadStart = std::chrono::milliseconds(300);
  std::vector<std::uint64_t> ids;
  for (Assignment& group : plan.groups) ids.push_back(start_task(load, std::move(group), [] {}));
  const auto is_running = [&](std::uint64_t id) {
    return tasks_.at(id).task->has_reached(Phase::timed);
  };
  const auto has_broken_off = [&] { return std::ranges::any_of(ids, is_over()); };
  await([&] { return has_broken_off() || std::ranges::all_of(ids, is_running); });
  loop_.run_until([&] { return has_broken_off() || config_.interrupted(); }, kHeadStart);

  Measurement result = without_figures(row.spec, RowStatus::skipped, "interrupted in set-up");
  result.record.add_note(Note::interrupted);
  if (!has_broken_off()) {
    RowSink sink = row.sink;
    sink.add = [&](std::size_t, Measurement measurement, bool) { result = std::move(measurement); };
    run_groups(row, {std::move(assignment)}, sink);
  }

  const LoadOutcome outcome = end_load(load, ids);
  if (outcome.fault && result.record.status != RowStatus::failed) {
    result.totals.reset();
    keep_only_settings(result.record);
    mark_not_ok(result.record, outcome.fault->status,
                "the traffic of --load: " + outcome.fault->reason);
  }
  if (result.totals) result.load = {{}, outcome.bytes_per_s * result.totals->time.count()};
  return result;
}

TaskRunner::LoadOutcome TaskRunner::end_load(const RowRun& load,
                                             const std::vector<std::uint64_t>& ids) {
  // A task that has ended by itself is the cause, if those that are told to end have no figures.
  std::vector<std::uint64_t> in_order = ids;
  const auto first_running = std::stable_partition(in_order.begin(), in_order.end(), is_over());
  std::for_each(first_running, in_order.end(),
                [&](std::uint64_t id) { tasks_.at(id).task->end_load(); });
  await([&] { return std::ranges::all_of(ids, is_over()); });

  LoadOutcome outcome;
  for (const std::uint64_t id : in_order) {
    Measurement each = collect(load, id, "");
    if (each.totals) {
      outcome.bytes_per_s += static_cast<double>(each.totals->bytes) / each.totals->time.count();
    } else if (!outcome.fault) {
      outcome.fault = std::move(each.record);
    }
  }
  return outcome;
}

void TaskRunner::run_groups(const RowRun& row, std::vector<Assignment> assignments,
                            const RowSink& sink) {
  // Handing a result over may run the event loop, so those that need no run go first. Then no
  // member's message can overtake another member's task.
  std::vector<std::size_t> runnable;
  for (std::size_t group = 0; group < assignments.size(); ++group) {
    if (!settle_without_running(row, assignments[group], group, sink)) runnable.push_back(group);
  }

  const std::string started = utc_now();
  std::deque<std::size_t> over;
  std::map<std::size_t, std::uint64_t> ids;     // by group
  std::map<std::uint64_t, std::size_t> groups;  // by id
  for (const std::size_t group : runnable) {
    ids[group] =
        start_task(row, std::move(assignments[group]), [&over, group] { over.push_back(group); });
    groups[ids[group]] = group;
  }
  while (!ids.empty()) {
    heed_interrupt();
    if (over.empty() && tasks_with_points_.empty()) loop_.run_once();
    show_progress(row);
    for (const std::uint64_t id : std::exchange(tasks_with_points_, {})) {
      if (groups.contains(id)) hand_over_points(row, id, groups.at(id), sink);
    }
    for (; !over.empty(); over.pop_front()) {
      const std::uint64_t id = ids.extract(over.front()).mapped();
      groups.erase(id);
      hand_over_points(row, id, over.front(), sink);
      sink.add(over.front(), collect(row, id, started), true);
    }
  }
}

std::uint64_t TaskRunner::start_task(const RowRun& row, Assignment assignment,
                                     std::function<void()> on_over) {
  const std::size_t members = assignment.parts.size();
  auto task = std::make_unique<GroupTask>(
      loop_, channel_,
      control::Task{.id = ++last_task_,
                    .options = row.options,
                    .group = std::move(assignment.group),
                    .parts = std::move(assignment.parts),
                    .round = row.round,
                    .variables = row.spec.variables,
                    .timeout = row.spec.timeout,
                    .uses_mpi = row.uses_mpi,
                    .traced = config_.traced && !row.is_load,
                    .shows_progress = config_.shows_progress && !row.is_load,
                    .shows_interim = config_.shows_interim && !row.is_load,
                    .is_load = row.is_load},
      assignment.variables, row.spec.uses_gpu() ? control::kGpuSetUpGrace : control::kSetUpGrace,
      std::move(on_over));
  for (const int rank : task->supervisors()) {
    if (is_lost(rank)) task->on_loss(rank);
  }
  tasks_.emplace(last_task_, RunningTask{std::move(task), {row.spec, members}, row.is_load});
  return last_task_;
}

void TaskRunner::await(const std::function<bool()>& done) {
  for (heed_interrupt(); !done(); heed_interrupt()) loop_.run_once();
}

void TaskRunner::hand_over_points(const RowRun& row, std::uint64_t id, std::size_t group,
                                  const RowSink& sink) {
  RunningTask& running = tasks_.at(id);
  const std::vector<PointFigures> points = running.points.take(running.task->is_over());
  if (points.empty()) return;
  Record planned = record_of(row.spec);
  set_ranks(planned, running.task->hosts());
  sink.add_points(group, planned, points);
}

bool TaskRunner::is_lost(int rank) const {
  return rank != 0 && rank < channel_.size() && channel_.state_of(rank) == State::lost;
}

std::string TaskRunner::loss_of(int rank) const {
  return is_lost(rank) ? channel_.cause_of_loss(rank) : "";
}

// False if the group can run.
bool TaskRunner::settle_without_running(const RowRun& row, const Assignment& assignment,
                                        std::size_t group, const RowSink& sink) {
  std::vector<HostInfo> hosts;
  for (const control::Part& part : assignment.parts) hosts.push_back(part.host);
  const auto settle = [&](RowStatus status, std::string reason) {
    Measurement measurement = without_figures(row.spec, status, std::move(reason));
    set_ranks(measurement.record, hosts);
    if (status == RowStatus::skipped && config_.interrupted()) {
      measurement.record.add_note(Note::interrupted);
    }
    sink.add(group, std::move(measurement), status == RowStatus::failed);
    return true;
  };

  for (const HostInfo& host : hosts) {
    if (!is_lost(host.rank)) continue;
    // A loss fails one row, and each of the rank's pairs that has no round yet. After that it is no
    // news.
    const bool is_news = reported_losses_.insert(host.rank).second;
    return is_news || (row.spec.pairing == Pairing::all_pairs && row.round == 0)
               ? settle(RowStatus::failed, channel_.describe_loss(host.rank, Phase::set_up))
               : settle(RowStatus::skipped, "not run: the connection to the peer has ended");
  }
  if (config_.interrupted()) return settle(RowStatus::skipped, "interrupted in set-up");
  if (!row.uses_mpi) return false;
  if (!mpi_error_.empty()) return settle(RowStatus::failed, "MPI did not start: " + mpi_error_);
  for (const HostInfo& host : hosts) {
    if (!ranks_without_mpi_.contains(host.rank)) continue;
    return settle(RowStatus::skipped,
                  fmt::format("not run: MPI has ended on {}, and cannot start twice in a job",
                              control::describe_rank(host)));
  }
  return false;
}

void TaskRunner::heed_interrupt() {
  if (!config_.interrupted()) return;
  if (!std::exchange(is_interrupted_, true)) {
    if (config_.is_launched) launcher_kills_.start(control::kLaunchedInterruptLimit);
    for (const auto& [id, running] : tasks_) running.task->interrupt();
  } else if (config_.is_launched && !launcher_kills_.is_running()) {
    has_abandoned_task_ = true;
    for (const auto& [id, running] : tasks_) running.task->abandon();
  }
}

void TaskRunner::show_progress(const RowRun& row) {
  const std::optional<control::Status> status = std::exchange(status_, std::nullopt);
  if (status && (config_.shows_progress || status->phase == Phase::warm_up)) {
    row.sink.show_progress({status->phase, status->iterations, status->elapsed});
  }
  std::optional<Measurement> interim = std::exchange(interim_, std::nullopt);
  if (!interim) return;
  if (!interim->totals) return;
  const Totals& totals = *interim->totals;
  set_figures(interim->record, row.spec, totals);
  row.sink.show_progress({Phase::timed, totals.iterations, totals.time, &interim->record});
}

Measurement TaskRunner::collect(const RowRun& row, std::uint64_t id, const std::string& started) {
  const std::unique_ptr<GroupTask> owned = std::move(tasks_.extract(id).mapped().task);
  GroupTask& task = *owned;
  std::vector<control::Finished> reports;
  for (std::optional<control::Finished>& report : task.reports()) {
    if (!report) continue;
    std::ranges::move(report->spans, std::back_inserter(spans_));
    reports.push_back(std::move(*report));
  }
  if (const std::optional<int> rank = task.reported_loss()) reported_losses_.insert(*rank);
  if (row.uses_mpi) {
    ranks_without_mpi_.insert(task.ranks_whose_worker_ended().begin(),
                              task.ranks_whose_worker_ended().end());
  }

  GroupTask::Ending ending = task.ending();
  Measurement measurement{record_of(row.spec)};
  try {
    if (ending.status == RowStatus::ok) measurement = pool_members(row.spec, reports, task.hosts());
  } catch (const std::runtime_error& error) {
    ending = {RowStatus::failed, error.what()};
  }
  if (ending.status != RowStatus::ok) {
    // The leader may have got as far as choosing the transport.
    if (!reports.empty() && !reports.front().measurement.record.test.empty()) {
      measurement.record = reports.front().measurement.record;
    }
    keep_only_settings(measurement.record);
    mark_not_ok(measurement.record, ending.status, ending.reason);
    if (ending.is_interrupted) measurement.record.add_note(Note::interrupted);
    set_ranks(measurement.record, task.hosts());
  }
  measurement.record.name = row.spec.name;
  set_varied(measurement.record, row.spec);
  measurement.record.started = started;
  measurement.has_fresh_workers = !row.uses_mpi;
  return measurement;
}

std::vector<std::string> TaskRunner::take_unreported_losses() {
  std::vector<std::string> losses;
  for (int rank = 1; rank < channel_.size(); ++rank) {
    if (is_lost(rank) && reported_losses_.insert(rank).second) {
      losses.push_back(channel_.describe_loss(rank, Phase::set_up));
    }
  }
  return losses;
}

void TaskRunner::dismiss(ExitCode code) {
  is_dismissing_ = true;
  const control::Dismiss dismissal{code, can_finalise_mpi()};
  for (int rank = 1; rank < channel_.size(); ++rank) channel_.send(rank, dismissal);
  loop_.run_until([this] { return channel_.count(State::present) == 0; });
}

}  // namespace perftest::run
