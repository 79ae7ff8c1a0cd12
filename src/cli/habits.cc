#include "cli/habits.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>

#include "core/text.h"
#include "core/units.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

// The patterns are the shell's, with | between alternatives.
struct Habit {
  std::string_view flag;
  // The next word's pattern. # is a number, and $ is another flag or the end of the line.
  std::string_view next;
  std::string_view advice;
  bool may_be_valid = false;  // the words may also be accepted, with another meaning
};

constexpr std::string_view kAnything = "*|$";

// clang-format off
constexpr auto kHabits = std::to_array<Habit>({
  // Names of tests.
  {"-t|--test", "lat|latency|pingpong|ping_pong|osu_latency|send_lat", "for latency, give -t tag_lat (send and receive) or -t put_lat"},
  {"-t|--test", "bw|bandwidth|throughput|osu_bw|send_bw", "for bandwidth, give -t tag_bw (send and receive) or -t put_bw"},
  {"-t|--test", "bibw|osu_bibw", "for both directions at once, give -t tag_bw --bidir"},
  {"-t|--test", "*write*", "an RDMA write is a put: -t put_bw or -t put_lat"},
  {"-t|--test", "*read*", "an RDMA read is a get: -t get_bw or -t get_lat"},
  {"-t|--test", "bcast|osu_bcast", "give -t broadcast"},
  {"osu_*|*_perf|ucx_perftest", kAnything, "to take another tool's flags, put --as before its name", true},
  // nccl-tests.
  {"-e|--minbytes|--maxbytes", "#|[0-9]*[KMGkmg]", "for -b 8 -e 128M -f 2, give --sizes 8:128M:2, or start with --as all_reduce_perf", true},
  {"-f|--stepfactor", "#", "-f takes no value; the factor is the last part of --sizes MIN:MAX:FACTOR", true},
  {"-o", "sum|prod|min|max|avg", "the reduction is --op", true},
  {"-e", "peer|failover", "-e takes no value; for the other mode, give --failover", true},
  {"-g|--ngpus", "#", "for a process on each of N GPUs, give --ranks N -a cuda, or start with --as all_reduce_perf"},
  // OSU.
  {"-m|--message-size", "[0-9]*:*|:[0-9]*", "for a range of sizes, give --sizes MIN:MAX, or start with --as osu_bw"},
  {"-m", "#", "-m is the kind of memory; a size is -s, and the MTU is the device's own"},
  {"[DH]", "[DH]", "for D D, give -m cuda, or start with --as osu_bw"},
  {"-d", "cuda|rocm|managed", "-d is a UCT device; for a GPU's memory, give -m cuda or -m rocm", true},
  {"-x", "#", "-x is a UCT transport; the warm-up is -w, and a GID's index is UCX_IB_GID_INDEX", true},
  {"--iters|--warmup_iters|--window-size", kAnything, "iterations are -n, the warm-up is -w, and the window is -O"},
  // iperf3.
  {"-s", "$", "-s is the size of a message; with no options at all, perftest is a server"},
  {"--server", kAnything, "with no options at all, perftest is a server"},
  {"-c|--client", "*[a-z.:]*", "the server's name needs no flag: perftest HOST -t tag_bw; -c picks CPUs"},
  {"-t|--time", "#|[0-9]*s", "-t names the test; the time is --duration, and the depth of the queue is -O"},
  {"-P|--parallel", "#", "for parallel streams, give -T N"},
  {"-R", "$|[a-z]*|*.*.*", "for the other direction, give --reverse; -R takes a percentile"},
  {"-b|--bitrate|--bandwidth", "[0-9]*[KMGkmg]", "-b names a batch file; to pace the sender, give --rate, such as 100Mb/s", true},
  {"-l|--length", "#|[0-9]*[KMkm]", "the size of a message is -s; -l runs both sides in one process"},
  {"-i|--interval", "[1-9]|0.[0-9]*", "-i is a stride; for a line each second, give --every 1s; a card's port is in UCX_NET_DEVICES", true},
  {"-w|--window", "[0-9]*[KM]", "-w counts warm-up iterations; the size of a socket's buffer is UCX_TCP_SNDBUF", true},
  {"-u|--udp", kAnything, "there is no UDP; --rate paces any transport"},
  {"-f", "[kmgKMG]", "-f takes no unit; --format csv gives bytes a second"},
  {"-J|--json", kAnything, "give --format json, or --save FILE"},
  {"--csv", kAnything, "give --format csv"},
  {"--output|--logfile", kAnything, "give --save FILE, or --format"},
  // ib_write_bw and its kin.
  {"-a|--all", "$|*.*|[abd-gi-qs-z]*", "for all sizes, give --sizes 2:8M; -a names a backend"},
  {"-b|--bidirectional", "$|[0-9]*.*.*.*", "for both directions at once, give --bidir; -b names a batch file"},
  {"-F|--CPU-freq", "$|[a-z]*|*.*.*", "the CPU's frequency needs no flag; -F takes a number of operations"},
  {"-D", "#", "-D is a layout; the time is --duration"},
  {"-q|--qp", "#", "-q takes no value; for several queues, give -T N", true},
  {"-d|--ib-dev*", "mlx?_[0-9]|mlx?_[0-9][0-9]", "a device has its port, as in mlx5_0:1; for UCP tests, set UCX_NET_DEVICES to that", true},
  {"--report_gbits", kAnything, "the table has bytes a second; --every 1s adds bits, and limits take them, as in --min-bw 100Gb/s"},
  {"--run_infinitely", kAnything, "give -n 0 --every 1s"},
  {"--use_cuda*|--use_rocm*", kAnything, "for a GPU's memory, give -m cuda or -m rocm; -a cuda:N picks the GPU"},
});
// clang-format on

// Empty `word` is the end of the line.
bool matches(std::string_view patterns, const std::string& word) {
  const bool is_value = !word.empty() && !word.starts_with('-');
  return std::ranges::any_of(split(patterns, '|'), [&](std::string_view pattern) {
    if (pattern == "$") return !is_value;
    if (pattern == "#")
      return is_value && word.find_first_not_of("0123456789") == std::string::npos;
    return !word.empty() && ::fnmatch(std::string(pattern).c_str(), word.c_str(), 0) == 0;
  });
}

// With the value of --flag=value as a word of its own.
std::vector<std::string> apart(const std::vector<std::string>& given) {
  std::vector<std::string> words;
  for (const std::string& word : given) {
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words.push_back(word.substr(0, equals));
    if (equals != std::string::npos) words.push_back(word.substr(equals + 1));
  }
  return words;
}

std::vector<std::string> advice_on(const std::vector<std::string>& given, bool were_accepted) {
  const std::vector<std::string> words = apart(given);
  std::vector<std::string> lines;
  for (const Habit& habit : kHabits) {
    if (were_accepted && !habit.may_be_valid) continue;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string next = i + 1 < words.size() ? words[i + 1] : "";
      // A tool's name is a habit only where it stands for a command.
      const bool is_misplaced = habit.flag.starts_with("osu_") && i > 0;
      if (is_misplaced || !matches(habit.flag, words[i]) || !matches(habit.next, next)) continue;
      const bool shows_next = habit.next != kAnything && !next.empty() && !next.starts_with('-');
      lines.push_back(
          fmt::format("{}{}: {}", words[i], shows_next ? " " + next : "", habit.advice));
      break;
    }
  }
  return lines;
}

}  // namespace

std::vector<std::string> hints_for(const std::vector<std::string>& words) {
  return advice_on(words, false);
}

std::vector<std::string> doubts_about(const std::vector<std::string>& words) {
  return advice_on(words, true);
}

std::string doubt_about(const Setting& setting, bool is_summed) {
  const std::string_view name = setting.option->name;
  if (is_summed) {
    const std::vector<std::uint64_t> pieces = parse_pieces(setting.value);
    return fmt::format("{} is one message of {}; for a result at each size, give --sizes {}",
                       setting.spelling(),
                       format_size(std::accumulate(pieces.begin(), pieces.end(), std::uint64_t{0})),
                       setting.value);
  }
  const bool is_bare = setting.value.find_first_not_of("0123456789.") == std::string::npos;
  if ((name == "max-lat" || name == "max-p99") && is_bare) {
    return fmt::format("{0} is {1} seconds; for microseconds, write {1}us", setting.spelling(),
                       setting.value);
  }
  return {};
}

}  // namespace perftest::cli
