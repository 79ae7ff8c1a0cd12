#include "app/accept.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>

#include "app/accept_stages.h"
#include "app/interrupt.h"
#include "cli/finish.h"
#include "core/text.h"
#include "host/rails.h"
#include "output/acceptance.h"
#include "run/pooling.h"

namespace perftest::app {
namespace {

using std::chrono::steady_clock;

// Unless --timeout is given. Each dead link costs the first, and then the second to confirm.
constexpr const char* kTimeoutOfFirstContact = "5s";
constexpr const char* kTimeoutOfLinks = "10s";
constexpr const char* kDurationOfRetakes = "1s";

const Row& row_named(const cli::Plan& plan, std::string_view name) {
  return *std::ranges::find(plan.rows, name, [](const Row& row) { return row.spec.name; });
}

// Empty if the transport of the links cannot be told which card to use.
std::string device_variable_of(const cli::Plan& plan, const Inventory& inventory) {
  const std::string& transport = row_named(plan, accept_row::kBandwidth).spec.transport;
  return std::string(inventory.find_transport(transport)->device_variable);
}

std::string spell_time_left(Seconds time) {
  constexpr double kStepSeconds = 5;
  const double seconds = std::ceil(std::max(time.count(), 1.0) / kStepSeconds) * kStepSeconds;
  return seconds < 100 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

class JobRunner final : public AcceptRunner {
 public:
  JobRunner(const Invocation& invocation, const cli::Plan& plan, control::EventLoop& loop,
            run::Coordinator& coordinator, ResultWriter& writer)
      : invocation_(invocation),
        plan_(plan),
        loop_(loop),
        coordinator_(coordinator),
        writer_(writer),
        device_variable_(device_variable_of(plan, invocation.registry.inventory)) {
    for (const ClusterHost& host : writer.system().acceptance.value().cluster.hosts) {
      for (const int rank : host.ranks) hosts_[rank] = &host;
    }
  }

  std::vector<Record> measure(const AcceptStep& step) override {
    const RowOptions options = options_for(step);
    const Spec spec = cli::spec_from_options(options, invocation_.registry.inventory);
    // A fresh worker has other pages and connections, so a retake does not repeat bad luck.
    if (step.stage == accept_stage::kConfirmation) ++round_;
    std::vector<Record> records(step.groups.size());
    for (const std::vector<std::size_t>& turn : turns_of(step)) {
      std::vector<std::vector<int>> groups;
      groups.reserve(turn.size());
      for (const std::size_t group : turn) groups.push_back(step.groups[group]);
      const auto add = [&](std::size_t index, Measurement measurement, bool was_started) {
        run::Rounds pool(spec, /*repeats=*/false);
        pool.add(std::move(measurement), was_started);
        records[turn[index]] = pool.record();
      };
      coordinator_.run_on(spec, options, round_, groups, variables_for(step, groups), {.add = add});
    }
    return records;
  }

  void keep(const Record& record) override { unwritten_.push_back(record); }

  void show(const AcceptProgress& progress) override {
    // A job's log gets a line for each stage, and one now and then in a long stage.
    constexpr std::chrono::seconds kPeriodOfLines{30};
    const std::string line = fmt::format(
        "stage {} of 5: {}{}, about {} left", progress.stage, progress.title,
        progress.done > 0 ? fmt::format(", {} of {}", progress.done, progress.total) : "",
        spell_time_left(progress.time_left));
    const bool is_due = std::exchange(stage_, progress.stage) != progress.stage ||
                        steady_clock::now() >= last_line_ + kPeriodOfLines;
    if (is_due) last_line_ = steady_clock::now();
    loop_.run_during([&] {
      write_results();
      Console& console = invocation_.console;
      if (is_due) return console.tell(line);
      if (console.wants_progress()) console.show_progress(line);
    });
  }

  Seconds elapsed() const override { return steady_clock::now() - start_; }
  bool must_stop() const override { return interrupted() || !writer_.has_destination(); }
  std::string loss_of(int rank) const override { return coordinator_.tasks().loss_of(rank); }

  // Writing may block, so this is for the event loop's second thread.
  void write_results() {
    for (Record& record : std::exchange(unwritten_, {})) {
      writer_.put({plan_.rows.size(), written_++}, record);
      writer_.add_row({&record, 1}, {}, {});
    }
  }

 private:
  RowOptions options_for(const AcceptStep& step) const {
    RowOptions row = row_named(plan_, step.row).options;
    const auto remove = [&](std::string_view name) {
      std::erase_if(row.options, [&](const auto& option) { return option.first == name; });
    };
    const auto set = [&](const char* name, std::string value) {
      remove(name);
      row.options.emplace_back(name, std::move(value));
    };
    const bool is_retake = step.stage == accept_stage::kConfirmation;
    if (is_retake) remove("all-pairs");
    if (is_retake && step.row == accept_row::kBandwidth) set("duration", kDurationOfRetakes);
    if (!step.gpu_backend.empty())
      set("backend", fmt::format("{}:{}", step.gpu_backend, step.gpu_index));
    if (step.size_bytes) set("size", std::to_string(*step.size_bytes));
    const bool is_link = step.row == accept_row::kLatency || step.row == accept_row::kBandwidth;
    if (is_link && !cli::includes(invocation_.line.row, "timeout")) {
      set("timeout", step.row == accept_row::kLatency && !is_retake ? kTimeoutOfFirstContact
                                                                    : kTimeoutOfLinks);
    }
    return row;
  }

  // Hosts that are containers on one machine would take each other's CPUs and memory bandwidth.
  std::vector<std::vector<std::size_t>> turns_of(const AcceptStep& step) const {
    std::vector<std::vector<std::size_t>> turns;
    std::map<std::string, std::size_t> next_turns;  // by machine
    for (std::size_t group = 0; group < step.groups.size(); ++group) {
      const auto next_turn_of = [&](int rank) -> std::size_t& {
        return next_turns[writer_.system().hosts.at(static_cast<std::size_t>(rank)).machine_id];
      };
      std::size_t turn = 0;
      for (const int rank : step.groups[group]) turn = std::max(turn, next_turn_of(rank));
      for (const int rank : step.groups[group]) next_turn_of(rank) = turn + 1;
      turns.resize(std::max(turns.size(), turn + 1));
      turns[turn].push_back(group);
    }
    return turns;
  }

  std::map<int, Variables> variables_for(const AcceptStep& step,
                                         const std::vector<std::vector<int>>& groups) const {
    std::map<int, Variables> variables;
    for (const std::vector<int>& group : groups) {
      for (const int rank : group) {
        std::vector<std::string> cards;
        cards.reserve(step.rails.size());
        for (const std::size_t rail : step.rails)
          cards.push_back(hosts_.at(rank)->cards[rail].name);
        if (!cards.empty() && !cards.front().empty())
          variables[rank][device_variable_] = join(cards, ",");
      }
    }
    return variables;
  }

  const Invocation& invocation_;
  const cli::Plan& plan_;
  control::EventLoop& loop_;
  run::Coordinator& coordinator_;
  ResultWriter& writer_;
  std::string device_variable_;
  std::map<int, const ClusterHost*> hosts_;  // by rank
  std::uint32_t round_ = 0;
  std::vector<Record> unwritten_;
  std::size_t written_ = 0;
  int stage_ = 0;
  steady_clock::time_point start_ = steady_clock::now();
  steady_clock::time_point last_line_;
};

ExitCode exit_code_of(AcceptResult result) {
  return result == AcceptResult::pass   ? ExitCode::success
         : result == AcceptResult::fail ? ExitCode::regression
                                        : ExitCode::undecided;
}

}  // namespace

Acceptance plan_acceptance(const Invocation& invocation, const cli::Plan& plan,
                           const std::vector<HostInfo>& hosts) {
  const cli::RunOptions& options = invocation.line.run;
  return {options.expected_bytes_per_s, options.criteria.tolerance,
          host::find_rails(hosts, device_variable_of(plan, invocation.registry.inventory)),
          /*tests_gpus=*/!cli::includes(invocation.line.row, "backend")};
}

ExitCode run_accept(const Invocation& invocation, const cli::Plan& plan, control::EventLoop& loop,
                    run::Coordinator& coordinator, ResultWriter& writer) {
  const cli::RunOptions& options = invocation.line.run;
  System& system = writer.system();
  AcceptLimits limits{options.budget};
  for (const auto& [backend, source] : invocation.registry.gpus)
    limits.gpu_backends.push_back(backend);
  analysis::ClusterJudge judge(system);
  JobRunner runner(invocation, plan, loop, coordinator, writer);
  run_accept_stages(runner, judge, system.acceptance.value(), limits);

  ExitCode code = ExitCode::failure;
  loop.run_during([&] {
    runner.write_results();
    const analysis::ClusterJudgement judgement = judge.judge();
    analysis::enter_judgement(judgement, system);
    const std::string conclusion = output::conclusion_as_text(system);
    const bool is_table = options.chosen_format() == "table";
    // The conclusion comes last, where a reader of the terminal looks.
    const std::string figures = is_table ? output::figures_as_text(judge, judgement) : "";
    const bool has_written =
        writer.end(coordinator.tasks().spans(), is_table ? figures + conclusion : "");
    for (const std::string_view line : split(conclusion, '\n')) {
      if (!is_table && !line.empty()) invocation.console.tell(line);
    }
    if (has_written) code = exit_code_of(judgement.conclusion.result);
  });
  return code;
}

}  // namespace perftest::app
