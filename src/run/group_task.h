// One group's run of one row, as the coordinator sees it. This alone decides how the row went.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/channel.h"

namespace perftest::run {

// The first failure, a lost rank or a standstill cancels all members. Once all have stopped they
// are told to close, and once all have closed the task is over.
class GroupTask {
 public:
  struct Ending {
    RowStatus status = RowStatus::ok;
    std::string reason{};
    bool is_interrupted = false;
  };

  // Sends the task, which has all members' parts, to their supervisors. A rank in
  // `own_variables` gets those in place of the task's. `on_over` is called once.
  GroupTask(control::EventLoop& loop, control::Channel& channel, control::Task task,
            const std::map<int, Variables>& own_variables, control::Duration set_up_grace,
            std::function<void()> on_over);

  std::uint64_t id() const { return id_; }
  // The ranks whose supervisors have a part.
  std::vector<int> supervisors() const;

  // Throws Malformed.
  void on_message(int from, const control::Message& message);
  void on_loss(int rank);

  // Ends the row early, verified if that can be done in time.
  void interrupt();
  // Ends the timed run of a load, and waits for as long as its messages take to arrive.
  void end_load();
  // Ends the task without waiting for anyone.
  void abandon();

  bool has_reached(Phase phase) const { return leaders_phase() >= phase; }
  bool is_over() const { return open_ == 0; }
  bool has_supervisor(int rank) const { return participants_.contains(rank); }
  bool has_member(int rank, int member) const;

  // Once the task is over.
  Ending ending() const;
  const std::vector<HostInfo>& hosts() const { return hosts_; }                  // by member
  std::vector<std::optional<control::Finished>>& reports() { return reports_; }  // by member
  const std::vector<int>& ranks_whose_worker_ended() const { return ended_workers_; }
  std::optional<int> reported_loss() const { return lost_rank_; }

 private:
  struct Participant {
    std::vector<int> members;
    std::size_t unfinished = 0;
    Phase phase = Phase::set_up;
    bool is_closed = false;
  };

  void on_failure(Participant& participant, const control::Failure& failure);
  void on_finished(Participant& participant, const control::Finished& finished);
  void on_closed(int rank, const control::Closed& closed);
  void on_standstill();
  void on_interrupt_limit();

  void fail(RowStatus status, const std::string& reason);
  void cancel_all();
  void remove(int rank);
  void advance();
  control::Duration stop_limit() const;
  int supervisor_of(const HostInfo& member) const;
  Phase leaders_phase() const;

  control::Channel& channel_;
  std::uint64_t id_;
  control::Duration timeout_;
  control::Duration set_up_grace_;
  bool is_load_;  // the row beside it sets the timeout of the channel
  std::function<void()> on_over_;
  std::vector<HostInfo> hosts_;
  std::map<int, Participant> participants_;  // by the rank of their supervisor
  std::vector<std::optional<control::Finished>> reports_;
  std::size_t unfinished_;
  std::size_t open_ = 0;
  bool is_closing_ = false;
  bool is_interrupted_ = false;
  bool has_lost_rank_ = false;

  RowStatus status_ = RowStatus::ok;
  std::vector<std::string> causes_;
  std::string last_message_;
  std::string limit_hint_;
  std::optional<int> lost_rank_;
  std::string loss_;
  std::vector<int> ended_workers_;

  control::Timer standstill_;
  control::Timer interrupt_limit_;
};

}  // namespace perftest::run
