#include "cli/help.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "cli/options.h"
#include "cli/suites.h"
#include "core/text.h"

namespace perftest::cli {
namespace {

constexpr std::string_view kOpening =
    R"(perftest measures latency, bandwidth and message rate between processes and devices.

Examples:
  perftest --pair --suite quick                  a first look at this host
  perftest --pair -t put_bw --sizes 8:64M        bandwidth at each size
  perftest                                       a server, on one host ...
  perftest node1 -t put_lat                      ... and its client, on another
  mpirun -np 2 perftest -t get_bw -s 1M          between the first and last rank
  perftest --pair -b tests.cfg --save out.json   a batch file, with the results saved
  mpirun perftest --all-pairs -t put_bw -s 1M    find the slow link in a cluster
  perftest --suite node                          what this node's memory and cores can do
  perftest --compare old.json new.json           has anything got worse?

Usage: perftest [HOST] [OPTION]...
)";

constexpr std::string_view kClosing = R"(
Values:
  Sizes are powers of 1024: 512, 4K, 2MiB, 1G. Counts are powers of 1000: 1000, 10k, 1e6.
  Times take ns, us, ms, s, m or h; a bare number is seconds. Rates are like 25GB/s or 200Gb/s.
  Defaults are in brackets.

Exit codes:
  0 success; 1 a test failed or could not run; 2 bad usage or input, and nothing ran;
  3 a limit was missed, or --compare found a regression.
)";

constexpr std::array<std::pair<Topic, std::string_view>, 10> kTopics{{
    {Topic::test, "What to measure"},
    {Topic::launch, "Where to run"},
    {Topic::size, "Messages"},
    {Topic::length, "How long"},
    {Topic::senders, "Senders and flow control"},
    {Topic::ping_pong, "Ping-pong modes"},
    {Topic::ucp, "UCX, as in ucx_perftest"},
    {Topic::uct, "Transport uct"},
    {Topic::verdicts, "Limits and saved results"},
    {Topic::output, "Output"},
}};

std::string entry(std::string_view term, std::string_view text) {
  return fmt::format("  {:<26} {}\n", term, text);
}

}  // namespace

std::string help_text(const Inventory& inventory) {
  std::string text(kOpening);
  for (const auto& [topic, title] : kTopics) {
    text += fmt::format("\n{}:\n", title);
    for (const Option& option : option_table()) {
      if (option.topic != topic) continue;
      const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
      text += entry(fmt::format("{:<3} --{} {}", letter, option.name, option.value), option.help);
    }
  }
  text += "\nTests:\n";
  for (const TestInfo& test : catalogue()) text += entry(test.name, test.summary);
  text += "\nTransports:\n";
  for (const TransportInfo& transport : inventory.transports) {
    if (transport.absent.empty()) text += entry(transport.name, transport.summary);
  }
  text += fmt::format("\nSuites: {}\n", join(suite_names(), ", "));
  return text.append(kClosing);
}

}  // namespace perftest::cli
