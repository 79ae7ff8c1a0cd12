#include "cli/saved_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/acceptance.h"
#include "core/errors.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

// The first of `names` is the command's own.
void allow_only(const ParsedWords& parsed, std::initializer_list<std::string_view> names,
                std::string_view advice = "which works on saved files; leave it out") {
  for (const Setting& setting : parsed.settings) {
    if (setting.option->name == "no-launcher") continue;
    if (std::find(names.begin(), names.end(), setting.option->name) == names.end()) {
      throw UsageError(
          fmt::format("{} does not go with --{}, {}", setting.spelling(), *names.begin(), advice));
    }
  }
}

bool names_results(const std::string& word) {
  return word == "-" || lowercase(word).ends_with(".json");
}

void check_format_of_comparison(const RunOptions& run) {
  const std::string format = run.format.value_or("table");
  if (format != "table" && format != "json" && format != "markdown") {
    throw UsageError("--format: a comparison comes as table, json or markdown");
  }
}

void check_comparison(const ParsedWords& parsed, const RunOptions& run) {
  allow_only(parsed, {"compare", "tolerance", "gate", "require-verdict", "format", "strict"});
  if (parsed.operands.size() != 2) {
    throw UsageError(fmt::format("--compare takes two files or folders, OLD and NEW, and got {}",
                                 parsed.operands.size()));
  }
  check_format_of_comparison(run);
}

void check_ab(const ParsedWords& parsed, const RunOptions& run) {
  allow_only(parsed,
             {"ab", "budget", "tolerance", "gate", "require-verdict", "format", "strict", "save",
              "report"},
             "which takes two whole commands; put it inside their quotes");
  if (parsed.operands.size() != 2) {
    throw UsageError(fmt::format(
        "--ab takes two commands, each in quotes, and got {}; as in --ab 'old/perftest --pair "
        "--suite quick' 'new/perftest --pair --suite quick'",
        parsed.operands.size()));
  }
  for (const std::string& command : parsed.operands) {
    if (command.find_first_not_of(" \t\r\n") == std::string::npos) {
      throw UsageError("--ab: a command is empty");
    }
  }
  check_format_of_comparison(run);
}

void take_accept(const ParsedWords& parsed, RunOptions& run) {
  if (includes(parsed.settings, "min-bw")) {
    throw UsageError(
        "--min-bw does not go with --accept; give the links' nominal rate to --expect");
  }
  allow_only(parsed, {"accept", "expect", "tolerance", "budget", "transport",  "backend", "timeout",
                      "format", "save",   "report",    "trace",  "dry-run",    "pair",    "ranks",
                      "port",   "bind",   "ipv6",      "cpus",   "token-file", "wait"},
             "which chooses its own rows; leave it out");
  for (const Setting& setting : parsed.settings) {
    if (setting.option->name != "backend" || lowercase(setting.value) == kCpuBackend) continue;
    throw UsageError(setting.spelling() +
                     ": --accept finds the GPUs by itself; -a cpu leaves them out");
  }
  if (run.format == "markdown" || run.format == "ucx") {
    throw UsageError(
        "--format: the results of --accept come as table, csv, json, jsonl, junit or prometheus");
  }
  const auto file = std::ranges::find_if(parsed.operands, names_results);
  if (file != parsed.operands.end()) {
    throw UsageError(fmt::format(
        "--accept reads no file; to judge saved results again, use --show {}, and to save, --save",
        *file));
  }
  if (!includes(parsed.settings, "budget")) run.budget = std::chrono::minutes(10);
  if (!includes(parsed.settings, "tolerance"))
    run.criteria.tolerance = Acceptance::kDefaultTolerance;
  run.batches = {{std::string(accept_row::kSuite), /*is_suite=*/true}};
}

// For a command line that is none of --compare, --ab and --accept.
void reject_options_of_comparisons(const ParsedWords& parsed, const RunOptions& run) {
  if (includes(parsed.settings, "expect")) {
    throw UsageError("--expect is for --accept; the limit on any other row is --min-bw");
  }
  if (includes(parsed.settings, "budget")) throw UsageError("--budget is for --ab and --accept");
  if (includes(parsed.settings, "tolerance")) {
    throw UsageError("--tolerance is for --compare OLD NEW, and for --ab and --accept");
  }
  for (const std::string_view name : {"gate", "require-verdict"}) {
    if (!includes(parsed.settings, name)) continue;
    throw UsageError(fmt::format("--{} is for --compare OLD NEW, and for --ab", name));
  }
  if (run.format == "markdown") {
    throw UsageError("--format markdown is for --compare OLD NEW, and for --ab");
  }
}

void check_show(const ParsedWords& parsed, const RunOptions& run) {
  allow_only(parsed, {"show", "format", "final-only", "ucx-csv", "group-digits", "extra-info"});
  if (parsed.operands.empty()) {
    throw UsageError("--show takes the files that --save wrote, or - for standard input");
  }
  reject_options_of_comparisons(parsed, run);
}

// Whether --report is to plot saved files, and not the run that the other options describe. In a
// run, the one operand that there may be is the server's name.
bool reports_on_files(const ParsedWords& parsed) {
  const auto given = [&](std::string_view name) { return includes(parsed.settings, name); };
  const bool names_tests = given("test") || given("batch") || given("suite");
  return !names_tests || std::ranges::any_of(parsed.operands, names_results);
}

void check_report(const ParsedWords& parsed, const RunOptions& run) {
  if (parsed.operands.empty()) {
    throw UsageError(fmt::format(
        "--report {}: name the page and then the saved results, as in --report out.html run.json, "
        "or add the tests to run",
        run.report));
  }
  allow_only(parsed, {"report"});
}

}  // namespace

double parse_tolerance(std::string_view text) {
  double percent = -1;
  const char* const last = text.data() + text.size();
  const char* const end = std::from_chars(text.data(), last, percent).ptr;
  // A bare 0.5 could mean a half or a two-hundredth.
  const bool in_range = percent >= 0 && percent < 100;
  if (!in_range || std::string_view(end, last) != "%") {
    throw UsageError("not a percentage below 100; write it like 5% or 2.5%");
  }
  return percent / 100;
}

bool take_saved_files(const ParsedWords& parsed, RunOptions& run) {
  const auto given = [&](std::string_view name) { return includes(parsed.settings, name); };
  // If the user has forgotten the page's name, the first file of results would be overwritten.
  if (lowercase(run.report).ends_with(".json")) {
    throw UsageError(fmt::format(
        "--report {}: name the page and then any saved results, as in --report out.html run.json",
        run.report));
  }
  if (given("accept") && (run.action == Action::run || run.action == Action::dry_run)) {
    take_accept(parsed, run);
    return false;
  }
  if (given("ab")) {
    check_ab(parsed, run);
    run.commands = parsed.operands;
    return true;
  }
  if (given("compare")) {
    check_comparison(parsed, run);
  } else if (given("show")) {
    check_show(parsed, run);
  } else if (given("report") && reports_on_files(parsed)) {
    check_report(parsed, run);
    run.action = Action::report;
  } else {
    reject_options_of_comparisons(parsed, run);
    if (std::ranges::count(parsed.operands, "-") == 0) return false;
    throw UsageError("- is standard input, which only --show, --compare and --report read");
  }
  if (std::ranges::count(parsed.operands, "-") > 1) {
    throw UsageError("- is standard input, which can be read only once; name the other file");
  }
  run.files = parsed.operands;
  return true;
}

}  // namespace perftest::cli
