// Turns the command line into an action, and any failure into a message and an exit code.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "app/builtin.h"
#include "app/dry_run.h"
#include "app/launch.h"
#include "app/saved_results.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "host/describe.h"
#include "output/listing.h"

namespace perftest {
namespace {

std::string listing(const Inventory& inventory, std::optional<cli::Format> format) {
  if (format == cli::Format::json) return output::list_as_json(inventory);
  if (format == cli::Format::csv) return output::list_as_csv(inventory);
  return output::list_as_table(inventory);
}

// What the actions that only print have to say.
std::string text_for(const cli::RunOptions& options, const device::Registry& registry) {
  switch (options.action) {
    case cli::Action::list: return listing(device::probe(registry), options.format);
    case cli::Action::version: return output::version_text(registry.libraries);
    case cli::Action::man_page: return cli::man_page(registry.inventory);
    case cli::Action::completion: return cli::bash_completion(registry.inventory);
    default: return cli::help_text(registry.inventory);
  }
}

ExitCode act(const app::Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  if (options.action == cli::Action::run) return app::launch(invocation);
  if (invocation.launcher && invocation.launcher->rank > 0) return ExitCode::success;
  if (options.action == cli::Action::dry_run) return app::dry_run(invocation);
  if (options.action == cli::Action::show) return app::show_files(options, invocation.console);
  if (options.action == cli::Action::report) return app::write_report(options);
  if (options.action == cli::Action::compare) {
    return app::compare_files(options, invocation.console);
  }
  invocation.console.print(text_for(options, invocation.registry));
  return ExitCode::success;
}

ExitCode run_program(const std::vector<std::string>& words) {
  // A closed pipe and a file that may grow no more are errors to report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  app::Console console;
  const std::optional<bootstrap::Launcher> launcher = bootstrap::detect_launcher();
  try {
    const device::Registry registry = app::builtin_registry();
    cli::CommandLine line = cli::parse_command_line(words, registry.inventory);
    if (host::environment_variable("MORI_DISABLE_P2P") == "1") line.disable_p2p();
    return act({line, registry, launcher, console});
  } catch (const UsageError& error) {
    // All ranks have the same complaint. Rank 0 makes it, and its exit ends the job meanwhile.
    if (launcher && launcher->rank > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
    console.complain(error.what());
    return ExitCode::usage;
  } catch (const std::exception& error) {
    console.complain(error.what());
    return ExitCode::failure;
  }
}

}  // namespace
}  // namespace perftest

int main(int argc, char** argv) {
  const perftest::ExitCode code = perftest::run_program({argv + 1, argv + argc});
  // A failure may have left threads inside a library, whose exit handlers would wait or crash.
  if (code == perftest::ExitCode::failure) {
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(code));
  }
  return static_cast<int>(code);
}
