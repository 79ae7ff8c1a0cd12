#include "cli/tools/stand_in.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "cli/parser.h"
#include "cli/tools/tool.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

// These would add rows to those of OSU and nccl-tests, or change what their flags and headings say.
constexpr auto kOptionsThatPickRows = std::to_array<std::string_view>(
    {"test",       "size",        "sizes",      "batch",     "suite",        "vary",
     "all-pairs",  "multi-pair",  "bidir",      "in-place",  "with-counts",  "every",
     "load",       "split",       "final-only", "ucx-csv",   "group-digits", "extra-info",
     "percentile", "iterations",  "duration",   "warmup",    "type",         "op",
     "root",       "outstanding", "fc-window",  "pipelined", "graph"});
constexpr auto kOtherActions =
    std::to_array<std::string_view>({"as", "accept", "ab", "compare", "show"});

std::vector<ToolFamily> families(const Inventory& inventory) {
  return {ucx_perftest_family(inventory), osu_family(), nccl_tests_family()};
}

struct Request {
  std::string tool;
  std::vector<std::string> own_words;  // those before --as
  std::vector<std::string> words;
};

std::optional<Request> find_request(std::string_view program, std::vector<std::string> words,
                                    const Inventory& inventory) {
  // nccl-tests may be built with this suffix.
  std::string name = std::filesystem::path(program).filename().string();
  if (name.ends_with("_perf_mpi")) name.resize(name.rfind('_'));
  if (std::ranges::count(tool_names(inventory), name) > 0)
    return Request{name, {}, std::move(words)};

  const auto flag = std::ranges::find_if(
      words, [](const std::string& word) { return word == "--as" || word.starts_with("--as="); });
  if (flag == words.end()) return std::nullopt;
  const bool is_joined = *flag != "--as";
  if (!is_joined && flag + 1 == words.end())
    throw UsageError("--as: needs a tool's name; `--as list` prints them");
  return Request{is_joined ? flag->substr(flag->find('=') + 1) : flag[1],
                 {words.begin(), flag},
                 {flag + (is_joined ? 1 : 2), words.end()}};
}

std::string help_of(const std::string& tool, const ToolFamily& family) {
  std::string text = fmt::format(
      "Usage: {} [FLAG]... {}\nThis is perftest, with the flags and the layout of {}.\n\n", tool,
      family.operands, tool);
  std::vector<std::string> refused;
  for (const ToolFlag& flag : family.flags) {
    if (flag.is_refused() || flag.help.empty()) {
      refused.push_back(fmt::format("-{}", flag.letter));
    } else {
      text += wrap(fmt::format("  -{} {:<16} ", flag.letter, flag.value), flag.help);
    }
  }
  return text + fmt::format(
                    "\nNot supported, or only with their defaults: {}\n"
                    "perftest's long options work too, such as --transport, --save and --report.\n",
                    join(refused, " "));
}

void refuse_misfits(const Settings& own, const ToolRun& run, const std::string& tool) {
  for (const Setting& setting : own) {
    const std::string_view name = setting.option->name;
    const bool picks_rows =
        run.imitation.layout != "ucx" && std::ranges::count(kOptionsThatPickRows, name) > 0;
    if (picks_rows || std::ranges::count(kOtherActions, name) > 0) {
      throw UsageError(fmt::format(
          "--{} does not go with {}; use perftest's own command line for it", name, tool));
    }
  }
}

std::optional<int> count_ranks(const Settings& own, const Launch& launch, bool needs_ranks) {
  RunOptions run;
  for (const Setting& setting : own) {
    if (!setting.option->is_per_row()) setting.apply(run);
  }
  if (run.local_ranks) return static_cast<int>(*run.local_ranks);
  if (run.loopback) return 2;
  if (run.ignores_launcher || !launch.is_launched) return std::nullopt;
  if (!launch.ranks && needs_ranks)
    throw UsageError(
        "the launcher does not say how many ranks there are, which the sizes depend on");
  return launch.ranks;
}

CommandLine printing(std::string text) {
  CommandLine line;
  line.run.action = Action::help;
  line.run.help = std::move(text);
  return line;
}

CommandLine translate(Request request, const ToolFamily& family, const Inventory& inventory,
                      const Launch& launch) {
  if (family.prepare != nullptr) family.prepare(request.words);
  const ToolWords words(family.flags, std::move(request.words), inventory);
  if (words.has('h')) return printing(help_of(request.tool, family));

  std::vector<std::string>& own_words = request.own_words;
  own_words.insert(own_words.end(), words.own_words.begin(), words.own_words.end());
  const Settings own = Parser(inventory).parse(own_words).settings;
  ToolRun run = family.translate(
      {request.tool, words, inventory, own, count_ranks(own, launch, family.needs_rank_count)});
  refuse_misfits(own, run, request.tool);

  run.words.insert(run.words.end(), own_words.begin(), own_words.end());
  CommandLine line = parse_command_line(run.words, inventory);
  line.run.imitation = std::move(run.imitation);
  line.warnings = std::move(run.warnings);
  for (RowWords& row : run.rows) {
    Settings& settings = line.tool_rows.emplace_back();
    for (auto& [name, value] : row)
      settings.push_back({find_option(name, inventory), std::move(value)});
  }
  return line;
}

}  // namespace

std::vector<std::string> tool_names(const Inventory& inventory) {
  std::vector<std::string> names;
  for (const ToolFamily& family : families(inventory))
    names.insert(names.end(), family.names.begin(), family.names.end());
  return names;
}

std::optional<CommandLine> parse_as_tool(std::string_view program, std::vector<std::string> words,
                                         const Inventory& inventory, const Launch& launch) {
  const std::optional<Request> request = find_request(program, std::move(words), inventory);
  if (!request) return std::nullopt;
  if (request->tool == "list") return printing(join(tool_names(inventory), "\n") + '\n');
  for (const ToolFamily& family : families(inventory)) {
    if (std::ranges::count(family.names, request->tool) > 0)
      return translate(*request, family, inventory, launch);
  }
  throw UsageError(fmt::format(
      "--as {}: no such tool{}; `--as list` prints them, and the manual's porting.md covers others",
      request->tool, suggestion(request->tool, tool_names(inventory))));
}

}  // namespace perftest::cli
