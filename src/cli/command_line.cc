#include "cli/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/help.h"
#include "cli/parser.h"
#include "cli/saved_options.h"
#include "core/errors.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

// The flag that starts the ranks on this host, as the user gave it.
std::string local_ranks_flag(const RunOptions& run, const Settings& settings) {
  return includes(settings, "pair") ? "--pair" : fmt::format("--ranks {}", run.local_ranks.value());
}

std::string format_named(const Setting& setting, const Inventory& inventory) {
  const std::vector<std::string> names = names_of(inventory.formats);
  try {
    return names[parse_choice(setting.value, names)];
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", setting.spelling(), error.what()));
  }
}

void add_variation(const Setting& setting, const Inventory& inventory,
                   std::vector<Variation>& variations) {
  try {
    Variation variation = parse_variation(setting.value, inventory);
    if (std::ranges::count(variations, variation.name, &Variation::name) > 0) {
      throw UsageError(variation.name + " is varied twice; give all its values in one list");
    }
    for (const Variation& other : variations) {
      if (variation.option == nullptr || variation.option->rival != other.name) continue;
      throw UsageError(fmt::format("{} and {} contradict each other; vary one of them", other.name,
                                   variation.name));
    }
    variations.push_back(std::move(variation));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", setting.spelling(), error.what()));
  }
}

void check_server_options(const RunOptions& run, const Settings& settings) {
  for (const Setting& setting : settings) {
    if (setting.option->topic != Topic::server) continue;
    if (run.local_ranks || run.loopback) {
      throw UsageError(fmt::format("{}: {} opens no port", setting.spelling(),
                                   run.local_ranks ? local_ranks_flag(run, settings) : "-l"));
    }
    if (run.host && setting.option->name != "token-file") {
      throw UsageError(fmt::format("{} is for the server, and '{}' makes this a client",
                                   setting.spelling(), *run.host));
    }
    if (setting.option->name.starts_with("client-") && !run.keeps_serving) {
      throw UsageError(setting.spelling() + " is for a server with --keep-serving");
    }
  }
}

void check_launch(const RunOptions& run, const Settings& settings) {
  if (run.local_ranks || run.loopback) {
    const std::string mode = run.local_ranks ? local_ranks_flag(run, settings) : "-l";
    if (run.local_ranks && run.loopback) {
      throw UsageError(mode + " and -l contradict each other; give one");
    }
    if (run.host) {
      throw UsageError(
          fmt::format("unexpected word '{}': {} needs no server to connect to", *run.host, mode));
    }
    if (run.port || run.bind || run.ipv6) {
      throw UsageError(fmt::format("{}: {} opens no port",
                                   run.port   ? "-p"
                                   : run.bind ? "--bind"
                                              : "-6",
                                   mode));
    }
  }
  if (run.host && run.bind) {
    throw UsageError("--bind is for the server; a client takes the server's name alone");
  }
  if (run.host && run.port == 0) throw UsageError("-p 0: give the port that the server printed");
}

}  // namespace

bool CommandLine::names_tests() const {
  return !run.batches.empty() || includes(row, "test") ||
         (!tool_rows.empty() && includes(tool_rows.front(), "test")) ||
         std::ranges::count(variations, "test", &Variation::name) > 0;
}

bool CommandLine::has_launch_mode() const {
  return run.local_ranks || run.loopback || run.host || run.asks_to_serve();
}

void CommandLine::disable_p2p() {
  if (!includes(row, "disable-p2p")) row.push_back({find_shared_option("disable-p2p"), ""});
}

CommandLine parse_command_line(const std::vector<std::string>& words, const Inventory& inventory) {
  const ParsedWords parsed = Parser(inventory).parse(words);
  CommandLine line;
  if (includes(parsed.settings, "help")) {
    line.run.action = Action::help;
    line.run.help = help_text(inventory, parsed.operands.empty() ? "" : parsed.operands.back());
    line.run.ignores_launcher = includes(parsed.settings, "no-launcher");
    return line;
  }

  SpecBuilder builder{inventory};
  for (const Setting& setting : parsed.settings) {
    if (setting.option->is_per_row()) {
      setting.apply(builder);
      if (!builder.spec.refusal.empty())
        throw UsageError(setting.spelling() + ": " + builder.spec.refusal);
      line.row.push_back(setting);
    } else {
      setting.apply(line.run);
      if (setting.option->name == "format") line.run.format = format_named(setting, inventory);
      if (setting.option->name == "vary") add_variation(setting, inventory, line.variations);
    }
  }
  line.test = builder.spec.test;
  line.timeout = builder.spec.timeout;
  if (take_saved_files(parsed, line.run)) return line;
  if (parsed.operands.size() > 1) {
    throw UsageError(fmt::format("unexpected word '{}' after the server's name, '{}'",
                                 parsed.operands[1], parsed.operands[0]));
  }
  if (!parsed.operands.empty()) line.run.host = parsed.operands.front();
  check_launch(line.run, parsed.settings);
  check_server_options(line.run, parsed.settings);
  return line;
}

std::optional<bool> would_leave_job(const std::vector<std::string>& words,
                                    const Inventory& inventory) {
  if (std::ranges::count(words, "--no-launcher") > 0) return true;
  try {
    const ParsedWords parsed = Parser(inventory).parse(words);
    const auto is_given = [&](std::string_view name) { return includes(parsed.settings, name); };
    return !parsed.operands.empty() ||
           std::ranges::any_of(std::array{"pair", "ranks", "loopback", "port", "bind",
                                          "keep-serving", "wait", "token-file"},
                               is_given);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

}  // namespace perftest::cli
