#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <utility>
#include <vector>

#include "cli/options.h"
#include "cli/suites.h"
#include "cli/tools/stand_in.h"
#include "config.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

constexpr std::string_view kPurpose =
    "measures latency, bandwidth and message rate between processes and devices";
constexpr std::string_view kUsage = "perftest [HOST] [OPTION]...";

struct Entry {
  std::string term;
  std::string text;
};

struct Section {
  std::string_view title;
  std::vector<Entry> entries;
  std::string_view topic{};  // the word after --help that shows it
};

Section examples() {
  return {
      "Common jobs",
      {{"perftest --pair --suite quick", "a first look at this host"},
       {"perftest", "measure a link: a server on one host,"},
       {"perftest node1 -t put_bw --sizes 8:64M", "... and its client on another"},
       {"mpirun -np 2 perftest -t tag_lat", "the same under mpirun or srun"},
       {"perftest --ranks 8 -a cuda --suite gpu-node", "test a node's GPUs"},
       {"mpirun perftest -t allreduce --sizes 8:64M", "run a collective"},
       {"mpirun perftest --accept --expect 400Gb/s", "accept a cluster, or name its faults"},
       {"perftest --compare old.json new.json", "gate CI: has anything got worse?"},
       {"perftest node1 -t put_bw -n 0 --every 1s", "soak a link"},
       {"mpirun -np 2 perftest --as osu_bw -m 8:1024", "replace OSU, nccl-tests or ucx_perftest"}}};
}

constexpr auto kCommonOptions =
    std::to_array<std::string_view>({"test", "size", "sizes", "iterations", "duration", "transport",
                                     "backend", "pair", "format", "save", "list"});

struct Heading {
  Topic topic;
  std::string_view word;  // for --help
  std::string_view title;
};

constexpr auto kTopics = std::to_array<Heading>({
    {Topic::test, "tests", "What to measure"},
    {Topic::launch, "launch", "Where to run"},
    {Topic::server, "launch", "A server that stays"},
    {Topic::size, "messages", "Messages"},
    {Topic::length, "time", "How long"},
    {Topic::over_time, "time", "Over time and under load"},
    {Topic::senders, "messages", "Senders and flow control"},
    {Topic::ping_pong, "messages", "Ping-pong modes"},
    {Topic::own_section, "", ""},
    {Topic::verdicts, "verdicts", "Limits and saved results"},
    {Topic::output, "output", "Output"},
});

Section topics() {
  return {"More, by topic",
          {{"--help tests", "every test and suite; batch files; options of collectives"},
           {"--help transports", "transports and backends, their own options, and variables"},
           {"--help launch", "ranks, CPUs, ports, and a server that stays"},
           {"--help messages", "sizes, directions, senders, windows, and checking the data"},
           {"--help time", "how long a row runs; series, pacing and background traffic"},
           {"--help verdicts", "limits, --accept, comparing runs, and exit codes"},
           {"--help output", "formats and files"},
           {"--help tools", "the tools that --as stands in for"},
           {"--help all", "all of these, as in `man perftest`"}}};
}

std::string help_of(const Option& option, const Inventory& inventory) {
  std::string help(option.help);
  if (option.name != "format") return help;
  for (const Component& format : inventory.formats) {
    help += fmt::format("{} {}", help.ends_with(':') ? "" : ",", format.name);
    if (!format.summary.empty()) help += fmt::format(" ({})", format.summary);
  }
  return help;
}

Entry entry_of(const Option& option, const Inventory& inventory) {
  const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
  return {fmt::format("{:<3} --{} {}", letter, option.name, option.value),
          help_of(option, inventory)};
}

// One section for each group of options that has a heading.
void add_own_sections(const Inventory& inventory, std::vector<Section>& sections) {
  for (const OptionGroup& group : inventory.option_groups) {
    if (group.heading.empty()) continue;
    sections.push_back({group.heading, {}, group.is_of_tests ? "tests" : "transports"});
    for (const Option& option : group.options) {
      if (option.topic == Topic::own_section)
        sections.back().entries.push_back(entry_of(option, inventory));
    }
  }
}

std::vector<Section> option_sections(const Inventory& inventory) {
  const std::vector<const Option*> table = option_table(inventory);
  std::vector<Section> sections;
  for (const auto& [topic, word, title] : kTopics) {
    if (topic == Topic::own_section) {
      add_own_sections(inventory, sections);
      continue;
    }
    sections.push_back({title, {}, word});
    for (const Option* option : table) {
      if (option->topic == topic) sections.back().entries.push_back(entry_of(*option, inventory));
    }
  }
  return sections;
}

Section environment(const Inventory& inventory) {
  Section section{
      "Environment",
      {{"MORI_DISABLE_P2P=1", "on rank 0, the same as --disable-p2p"},
       {"a launcher's variables",
        "such as PMIX_RANK or SLURM_PROCID, give each process its rank; --no-launcher ignores "
        "them"},
       {"tuning variables", "are read by each transport's library, and saved with the results:"}},
      "transports"};
  for (const TransportInfo& transport : inventory.transports) {
    if (transport.tuning_variables.empty()) continue;
    section.entries.push_back({fmt::format("  of {}", transport.name),
                               fmt::format("{}*", fmt::join(transport.tuning_variables, "*, "))});
  }
  return section;
}

std::vector<Section> reference(const Inventory& inventory) {
  std::vector<Section> sections = option_sections(inventory);
  const auto add = [&](std::string_view term, std::string_view text) {
    sections.back().entries.push_back({std::string(term), std::string(text)});
  };
  sections.push_back({"Tests", {}, "tests"});
  for (const TestInfo* test : inventory.tests) add(test->name, test->summary);
  sections.push_back({"Suites", {}, "tests"});
  for (const std::string& suite : suite_names()) add(suite, suite_summary(suite));
  sections.push_back({"Transports", {}, "transports"});
  // The manual page is written where the program is built, which may have no GPU.
  for (const Component& transport : inventory.transports) add(transport.name, transport.summary);
  add(kAutoTransport, inventory.auto_transport.summary);
  sections.push_back({"Backends", {}, "transports"});
  for (const Component& backend : inventory.backends) add(backend.name, backend.summary);
  sections.push_back(environment(inventory));
  sections.push_back({"Values",
                      {{"sizes", "powers of 1024: 512, 4K, 2MiB, 1G"},
                       {"counts", "powers of 1000: 1000, 10k, 1e6"},
                       {"times", "with ns, us, ms, s, m or h; a bare number is seconds"},
                       {"rates", "such as 25GB/s, 3GiB/s or 200Gb/s"},
                       {"defaults", "are in brackets"}},
                      "tests"});
  sections.push_back(
      {"Tools that --as stands in for",
       {{"--as TOOL -h", "the flags of one of these: " + join(tool_names(inventory), ", ")}},
       "tools"});
  sections.push_back(
      {"Exit codes",
       {{"0", "success"},
        {"1", "a test failed or could not run"},
        {"2", "bad usage or input, and nothing ran"},
        {"3",
         "a limit was missed, --compare or --ab found a regression (under --strict, also a missing "
         "row), or --accept found a fault"},
        {"4", "--accept, --ab, or --compare with --require-verdict, could not decide"}},
       "verdicts"});
  return sections;
}

std::string as_text(const Section& section, std::size_t term_width) {
  std::string text = fmt::format("\n{}:\n", section.title);
  for (const Entry& entry : section.entries) {
    text += wrap(fmt::format("  {:<{}} ", entry.term, term_width), entry.text);
  }
  return text;
}

// One line of troff that cannot be taken for a request, and whose hyphens can be pasted.
std::string troff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text.substr(text.find_first_not_of(' '))) {
    if (letter == '-' || letter == '\\' || letter == '`') line += '\\';
    line += letter;
  }
  return line;
}

std::string as_troff(const Section& section) {
  std::string title(section.title);
  for (char& letter : title) letter = static_cast<char>(std::toupper(letter));
  std::string text = fmt::format(".SH \"{}\"\n", title);
  for (const Entry& entry : section.entries) {
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", troff_line(entry.term), troff_line(entry.text));
  }
  return text;
}

}  // namespace

std::string help_text(const Inventory& inventory, std::string_view topic) {
  constexpr std::size_t kOptionWidth = 26;
  constexpr std::size_t kCommandWidth = 44;
  std::string text;
  for (const Section& section : reference(inventory)) {
    if (topic == section.topic || topic == "all") text += as_text(section, kOptionWidth);
  }
  const std::string opening = fmt::format("perftest {}.\nUsage: {}\n{}", kPurpose, kUsage,
                                          as_text(examples(), kCommandWidth));
  if (topic == "all") return opening + text;
  if (!text.empty()) return text.substr(1);

  Section common{"Common options", {}};
  for (const std::string_view name : kCommonOptions) {
    common.entries.push_back(entry_of(*find_shared_option(name), inventory));
  }
  return opening + as_text(common, kOptionWidth) + as_text(topics(), kOptionWidth);
}

std::vector<std::string> help_topics() {
  std::vector<std::string> words;
  for (const Entry& entry : topics().entries) words.emplace_back(split(entry.term, ' ').back());
  return words;
}

std::string man_page(const Inventory& inventory) {
  std::string text =
      fmt::format(".TH PERFTEST 1 \"\" \"{}\"\n.SH NAME\nperftest \\- {}\n.SH SYNOPSIS\n{}\n{}",
                  PACKAGE_STRING, kPurpose, kUsage, as_troff(examples()));
  for (const Section& section : reference(inventory)) text += as_troff(section);
  return text + ".SH \"SEE ALSO\"\nThe manual in share/doc/" PACKAGE "/ defines each figure.\n";
}

}  // namespace perftest::cli
