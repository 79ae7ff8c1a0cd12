// Turns the command line into an action, and any failure into a message and an exit code.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "app/ab.h"
#include "app/builtin.h"
#include "app/compare.h"
#include "app/dry_run.h"
#include "app/interrupt.h"
#include "app/launch.h"
#include "app/saved_results.h"
#include "cli/completion.h"
#include "cli/habits.h"
#include "cli/help.h"
#include "cli/tools/stand_in.h"
#include "control/worker_process.h"
#include "host/describe.h"
#include "host/limits.h"
#include "output/listing.h"

namespace perftest {
namespace {

std::string listing(const Inventory& inventory, const std::optional<std::string>& format) {
  if (format == "json") return output::list_as_json(inventory);
  if (format == "csv") return output::list_as_csv(inventory);
  return output::list_as_table(inventory);
}

// What the actions that only print have to say.
std::string text_for(const cli::RunOptions& options, const device::Registry& registry) {
  switch (options.action) {
    case cli::Action::list: return listing(device::probe(registry), options.format);
    case cli::Action::version: return output::version_text(registry.libraries);
    case cli::Action::man_page: return cli::man_page(registry.inventory);
    case cli::Action::completion: return cli::bash_completion(registry.inventory);
    default: return options.help;
  }
}

ExitCode act(const app::Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  if (options.action == cli::Action::run) return app::launch(invocation);
  // Rank 0 answers for ranks that have the same command line. A script may give each its own.
  const std::optional<control::Launcher>& launcher = invocation.launcher;
  if (launcher && launcher->rank > 0 && !launcher->is_in_script) return ExitCode::success;
  if (options.action == cli::Action::dry_run) return app::dry_run(invocation);
  if (options.action == cli::Action::show)
    return app::show_files(options, invocation.registry.inventory, invocation.console);
  if (options.action == cli::Action::report) return app::write_report(options);
  if (options.action == cli::Action::compare) {
    return app::compare_files(options, invocation.console);
  }
  if (options.action == cli::Action::ab) {
    if (launcher && launcher->size != 1 && !launcher->is_in_script) {
      throw UsageError("--ab runs outside a job; put mpirun or srun inside each command's quotes");
    }
    return app::run_ab(options, invocation.console);
  }
  invocation.console.print(text_for(options, invocation.registry));
  return ExitCode::success;
}

// The ranks of a job have the same command line as a rule, so rank 0 alone says what is wrong with
// it. Where its exit ends the job, a rank that is still there after that has a mistake of its own.
bool is_left_to_rank_0(const control::Launcher& launcher, const std::vector<std::string>& words,
                       const Inventory& inventory) {
  if (launcher.rank == 0) return false;
  if (cli::would_leave_job(words, inventory).value_or(launcher.is_in_script)) return false;
  return !launcher.ends_job_on_failure;
}

// A mistake in the number of operands is what another tool's flags mostly come to, and says little.
void explain(const UsageError& error, const std::vector<std::string>& hints,
             app::Console& console) {
  if (hints.empty() || !std::string_view(error.what()).starts_with("unexpected word")) {
    console.complain(error.what());
  }
  for (const std::string& hint : hints) console.complain(hint);
}

// ucx_perftest leaves UCX's tables on standard output, where scripts look for them.
bool shows_library_tables(const cli::RunOptions& options) {
  const std::string wanted = host::environment_variable("UCX_PROTO_INFO").value_or("n");
  return options.imitation && options.chosen_format() == "ucx" && !wanted.starts_with('n');
}

ExitCode run_program(std::string_view program, const std::vector<std::string>& words) {
  app::restore_hangup();
  app::Console console;
  std::optional<control::Launcher> launcher = control::detect_launcher();
  bool is_quiet = false;
  std::vector<std::string> hints;
  try {
    const device::Registry registry = app::builtin_registry();
    std::optional<cli::CommandLine> line;
    try {
      line = cli::parse_as_tool(program, words, registry.inventory,
                                {launcher.has_value(), launcher ? launcher->size : std::nullopt});
      if (!line) {
        hints = cli::hints_for(words);
        line = cli::parse_command_line(words, registry.inventory);
      }
    } catch (const UsageError&) {
      is_quiet = launcher && is_left_to_rank_0(*launcher, words, registry.inventory);
      throw;
    }
    if (line->run.ignores_launcher) launcher.reset();
    if (host::environment_variable("MORI_DISABLE_P2P") == "1") line->disable_p2p();
    if (shows_library_tables(line->run)) console.share_standard_output();
    if (!hints.empty() && (!launcher || launcher->rank == 0)) {
      for (const std::string& doubt : cli::doubts_about(words)) {
        console.complain("warning: " + doubt);
        std::erase(hints, doubt);
      }
    }
    return act({*line, registry, launcher, console});
  } catch (const UsageError& error) {
    // A launcher may end the job when this rank exits, before rank 0 has given its message.
    if (launcher && launcher->rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
    if (!is_quiet) explain(error, hints, console);
    return ExitCode::usage;
  } catch (const std::exception& error) {
    console.complain(host::with_exhausted_limit(error.what()));
    return ExitCode::failure;
  }
}

ExitCode run_worker(const std::string& descriptor) {
  try {
    host::FileDescriptor socket = control::become_worker(descriptor);
    run::work_for_supervisor(
        std::move(socket), app::builtin_registry(),
        app::builtin_job_access(control::detect_launcher().value_or(control::Launcher())));
    return ExitCode::success;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "perftest: a worker cannot go on: %s\n", error.what());
    return ExitCode::failure;
  }
}

}  // namespace
}  // namespace perftest

int main(int argc, char** argv) {
  perftest::host::reserve_standard_descriptors();
  // A closed pipe and a file that may grow no more are errors to report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // if it were left ignored, no worker's status could be had
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_worker = words.size() == 2 && words[0] == perftest::control::kWorkerFlag;
  return static_cast<int>(is_worker ? perftest::run_worker(words[1])
                                    : perftest::run_program(argv[0], words));
}
