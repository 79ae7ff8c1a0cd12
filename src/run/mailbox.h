// A worker's end of the socket to its supervisor.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "control/group.h"
#include "control/job.h"
#include "host/file_descriptor.h"
#include "run/row_runner.h"
#include "workload/monitor.h"

namespace perftest::run {

// A thread of its own reads the socket and sends the heartbeats, so the threads that run a row may
// spin or block as they like. Any thread may call any member.
class Mailbox {
 public:
  struct ActiveTask;

  // One of the task's parts, as a member of its group.
  class Member final : public control::Group {
   public:
    Member(Mailbox& mailbox, ActiveTask& task, const control::Part& its_part);

    void send(int to, control::StepBody body) override;
    bool has_message_from(int from) override;

    // The runner gets interrupts and is asked for its status until this is called with null.
    void attach(RowRunner* runner);

    const control::Part& part;
    workload::Monitor monitor;

   private:
    friend class Mailbox;

    control::StepBody take(int from) override;

    Mailbox& mailbox_;
    ActiveTask& task_;
    RowRunner* runner_ = nullptr;
    std::map<int, std::deque<control::StepBody>> inbox_;
    std::atomic<int> unread_ = 0;
  };

  struct ActiveTask {
    control::Task task;
    std::list<Member> members{};
    bool is_interrupted = false;
    std::optional<RowStatus> final_status{};  // once the members may close
  };

  explicit Mailbox(host::FileDescriptor socket);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  // Waits for a Task, a StartMpi, an Exchange or an AbortJob. Nothing once the socket has closed.
  std::optional<control::Message> next_request();

  // These three are for the Task that next_request() has given last.
  ActiveTask& task();
  RowStatus await_close();
  void finish_task();

  void send(const control::Message& message, int to_rank = control::Frame::kNoRank);

  // The job, which must outlive its use here, may be asked to carry the control channel.
  void set_mpi(control::MpiJob* job) { job_ = job; }

 private:
  void listen();
  void receive(control::Message message);
  void deliver(ActiveTask& task, control::Step step);
  void cancel(ActiveTask& task);
  void send_status(ActiveTask& task);
  std::shared_ptr<ActiveTask> find_task(std::optional<std::uint64_t> id = std::nullopt);
  // Returns with the lock held.
  std::unique_lock<std::mutex> wait_until(const std::function<bool()>& done);
  void start_carrying();

  host::FileDescriptor socket_;
  std::mutex send_mutex_;
  control::MpiJob* job_ = nullptr;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<control::Message> requests_;
  std::shared_ptr<ActiveTask> task_;
  std::deque<control::Carried> frames_for_mpi_;
  std::atomic<std::uint64_t> carried_frames_ = 0;
  bool carries_channel_ = false;
  bool is_closed_ = false;

  std::thread listener_;
};

}  // namespace perftest::run
