#include "support/scripted_job.h"

#include <stdexcept>
#include <utility>
#include <variant>

#include "app/builtin.h"
#include "cli/finish.h"
#include "run/pooling.h"
#include "support/rows.h"

namespace perftest::test {
namespace {

class ScriptedWorker final : public control::WorkerProcess {
 public:
  ScriptedWorker(control::EventLoop& loop, host::FileDescriptor socket, const Script& script,
                 WorkerHistory& history)
      : loop_(loop), next_script_(script), script_(script), history_(history) {
    socket_.emplace(
        loop, std::move(socket),
        [this](const control::Frame& frame) {
          std::visit([this](const auto& each) { obey(each); }, control::decode(frame.payload));
        },
        [this](const std::string& /*cause*/) { exit_.start(next_script_.to_exit); });
  }

  std::string end() override {
    history_.was_killed = !history_.has_exited;
    return has_died_ ? "was ended by signal 6 (Aborted)" : "";
  }

  std::string take_last_message() override { return std::exchange(printed_, {}); }

 private:
  const control::Part& part() const { return task_.parts.front(); }

  void send(const control::Message& message, int to = control::Frame::kNoRank) {
    if (socket_ && loop_.now() >= silent_until_) {
      socket_->send({.to = to, .payload = control::encode(message)});
    }
  }

  void send_step(int member, control::StepBody body) {
    send(control::Step{task_.id, part().member, member, std::move(body)},
         task_.group.rank_of(member));
  }

  void broadcast(const control::StepBody& body) {
    for (int member = 1; member < task_.group.size; ++member) send_step(member, body);
  }

  void obey(const control::Task& task) {
    ++history_.tasks;
    task_ = task;
    script_ = next_script_;
    arrived_ = 0;
    has_finished_ = false;
    start_.start(script_.to_start);
  }

  void obey(const control::Step& step) {
    if (std::holds_alternative<control::NextStretch>(step.body)) finish(true);
    if (std::holds_alternative<control::Reached>(step.body) && step.to == 0) count_arrival();
  }

  void obey(const control::Interrupt& /*order*/) { work_.start(script_.to_heed_interrupt); }

  void obey(const control::Cancel& /*order*/) {
    work_.stop();
    stop_.start(script_.to_stop);
  }

  void obey(const control::Close& /*order*/) { close_.start(script_.to_close); }
  void obey(const control::StartMpi& request) { ask_launcher(request); }
  void obey(const control::Exchange& request) { ask_launcher(request); }
  void obey(const auto& /*other*/) {}

  void ask_launcher(const control::Message& request) {
    reply_ = next_script_.launcher(request);
    answer_.start(next_script_.to_answer_for_launcher);
  }

  void start() {
    still_until_ = loop_.now() + script_.standstill;
    send_status();
    if (part().partner != part().member) send_step(part().partner, control::Address{{"address"}});
    part().member == 0 ? count_arrival() : send_step(0, control::Reached{});
    silent_until_ = loop_.now() + script_.silence;
    const Duration pause = std::max(script_.standstill, script_.silence);
    if (pause > Duration()) resume_.start(pause);
    if (script_.fault != Script::Fault::none) fault_.start(script_.to_fault);
  }

  void count_arrival() {
    if (++arrived_ < task_.group.size) return;
    broadcast(control::Reached{});
    work_.start(script_.work);
  }

  void send_status() {
    send(control::Status{task_.id, loop_.now() >= still_until_, script_.phase});
    heartbeat_.start(control::heartbeat_period(task_.timeout));
  }

  void commit_fault() {
    printed_ = script_.last_message;
    has_died_ = script_.fault == Script::Fault::dies;
    if (has_died_) return exit();
    send(control::Failure{task_.id, part().member, RowStatus::failed, "the transport failed",
                          script_.phase});
  }

  void end_work() {
    broadcast(control::NextStretch{});
    finish(true);
  }

  void finish(bool is_ok) {
    if (std::exchange(has_finished_, true)) return;
    control::Finished finished{task_.id, part().member, {}, {}, {}};
    static const Inventory inventory = app::builtin_registry().inventory;
    const Spec spec = cli::spec_from_options(task_.options, inventory);
    finished.measurement.record = record_of(spec);
    if (is_ok && (part().role == Role::initiator || spec.test->participants == Participants::all)) {
      finished.own_time = Seconds(1);
      finished.measurement.totals = {
          .iterations = 1, .messages = 1, .bytes = 8, .time = Seconds(1)};
      if (spec.test->collective) finished.measurement.totals->rank_times.resize(1);
    }
    send(finished);
  }

  void close() {
    for (control::Timer* timer : {&start_, &heartbeat_, &resume_, &fault_, &stop_}) timer->stop();
    send(control::Closed{task_.id});
  }

  void exit() {
    history_.has_exited = true;
    socket_.reset();
  }

  control::EventLoop& loop_;
  const Script& next_script_;
  Script script_;
  WorkerHistory& history_;
  std::optional<control::FrameSocket> socket_;
  control::Task task_;
  control::JobReply reply_;
  int arrived_ = 0;
  Duration still_until_{};
  Duration silent_until_{};
  bool has_finished_ = false;
  bool has_died_ = false;
  std::string printed_;

  control::Timer start_{loop_, [this] { start(); }};
  control::Timer heartbeat_{loop_, [this] { send_status(); }};
  control::Timer resume_{loop_, [this] { send_status(); }};
  control::Timer work_{loop_, [this] { end_work(); }};
  control::Timer fault_{loop_, [this] { commit_fault(); }};
  control::Timer stop_{loop_, [this] { finish(false); }};
  control::Timer close_{loop_, [this] { close(); }};
  control::Timer exit_{loop_, [this] { exit(); }};
  control::Timer answer_{loop_, [this] { send(reply_); }};
};

}  // namespace

void FakeClockLoop::run_for(Duration time) {
  run_until([] { return false; }, time);
}

void FakeClockLoop::after(Duration delay, Callback callback) {
  alarms_.emplace_back(*this, std::move(callback)).start(delay);
}

Duration FakeClockLoop::sleep(std::optional<Duration> limit) {
  if (is_any_descriptor_ready()) return {};
  if (!limit || now() > 2 * kForEver) throw std::logic_error("this wait would never end");
  return *limit;
}

HostInfo scripted_host(int rank) {
  HostInfo host;
  host.rank = rank;
  host.name = host.machine_id = host.memory_domain_id = "node" + std::to_string(rank);
  host.cpus = {0, 1};
  host.cores = 2;
  return host;
}

ScriptedJob::ScriptedJob(Config config)
    : config_(std::move(config)), inventory_(app::builtin_registry().inventory) {
  for (int number = 0; number < config_.ranks; ++number) {
    Rank& own = ranks_.emplace_back();
    const Duration timeout = config_.timeouts.try_emplace(number, kDefaultTimeout).first->second;
    own.channel.emplace(loop, scripted_host(number), config_.ranks, timeout);
    own.supervisor.emplace(loop, *own.channel, timeout,
                           [&own](control::EventLoop& its_loop, host::FileDescriptor socket,
                                  const Variables& /*variables*/) {
                             return std::make_unique<ScriptedWorker>(its_loop, std::move(socket),
                                                                     own.script,
                                                                     own.workers.emplace_back());
                           });
    if (number == 0 || !config_.is_connected) continue;
    auto [upper, upper_wire] = control::make_socket_pair();
    auto [lower, lower_wire] = control::make_socket_pair();
    own.wire.emplace(loop, std::array{std::move(upper_wire), std::move(lower_wire)});
    channel(config_.relays[number]).add_downstream(std::move(upper));
    own.channel->add_upstream(std::move(lower));
  }
  for (int number = 1; config_.is_connected && number < config_.ranks; ++number) {
    loop.run_until([&] { return channel(number).state_of(0) == control::Channel::State::present; });
  }
}

bool ScriptedJob::has_lost(int number, int peer) {
  return channel(number).state_of(peer) == control::Channel::State::lost;
}

void ScriptedJob::kill(int number) {
  rank(number).supervisor.reset();
  rank(number).channel.reset();
}

void ScriptedJob::cut_off(int number) {
  wire(number).passes = [](const control::Frame& /*frame*/) { return false; };
}

run::Coordinator& ScriptedJob::coordinator() {
  if (coordinator_) return *coordinator_;
  std::vector<HostInfo> hosts;
  hosts.reserve(ranks_.size());
  for (int number = 0; number < config_.ranks; ++number)
    hosts.push_back(channel(0).host_of(number));
  return coordinator_.emplace(
      loop, channel(0),
      run::Coordinator::Config{
          .hosts = std::move(hosts),
          .inventory = inventory_,
          .tasks = {.interrupted = [this] { return is_interrupted_; },
                    .is_launched = config_.is_launched},
          .uses_mpi = [this](const Spec& /*spec*/) { return config_.uses_mpi; },
          .mpi_needs = [] { return control::MpiNeeds{}; }});
}

std::vector<Record> ScriptedJob::run_all(std::string_view line, std::uint32_t round) {
  const cli::Plan plan = plan_of(line, inventory_);
  const Row& row = plan.rows.at(0);
  std::vector<Record> records;
  coordinator().run(row.spec, row.options, round,
                    {[&](std::size_t index, Measurement measurement, bool was_started) {
                      run::Rounds rounds(row.spec, /*repeats=*/false);
                      rounds.add(std::move(measurement), was_started);
                      records.resize(std::max(records.size(), index + 1));
                      records[index] = rounds.record();
                    }});
  return records;
}

}  // namespace perftest::test
