// The flags and defaults of the OSU micro-benchmarks 7.4, as rows.
#include <algorithm>
#include <array>

#include "cli/tools/tool.h"
#include "core/text.h"
#include "core/units.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

// Iterations for small and for large messages. Those of a stream are whole windows.
struct Lengths {
  std::uint64_t small;
  std::uint64_t small_warmup;
  std::uint64_t large;
  std::uint64_t large_warmup;
};

constexpr std::uint64_t kLargestSmallMessage = 8192;
constexpr Lengths kOfLatency{10'000, 100, 1000, 10};
constexpr Lengths kOfStream{100, 10, 20, 2};
constexpr Lengths kOfCollective{1000, 100, 100, 10};

struct Benchmark {
  std::string_view name;
  std::string_view test;
  std::string_view mode{};  // a switch among perftest's options
};

constexpr auto kBenchmarks = std::to_array<Benchmark>({
    {"osu_latency", "tag_lat"},
    {"osu_bw", "tag_bw"},
    {"osu_bibw", "tag_bw", "bidir"},
    {"osu_mbw_mr", "tag_bw", "multi-pair"},
    {"osu_multi_lat", "tag_lat", "multi-pair"},
    {"osu_put_latency", "put_flush_lat"},
    {"osu_get_latency", "get_lat"},
    {"osu_put_bw", "put_bw"},
    {"osu_get_bw", "get_bw"},
    {"osu_put_bibw", "put_bw", "bidir"},
    {"osu_allgather", "allgather"},
    {"osu_allreduce", "allreduce"},
    {"osu_alltoall", "alltoall"},
    {"osu_barrier", "barrier"},
    {"osu_bcast", "broadcast"},
    {"osu_reduce", "reduce"},
    {"osu_reduce_scatter", "reduce_scatter"},
    {"osu_reduce_scatter_block", "reduce_scatter"},
});

// clang-format off
constexpr auto kFlags = std::to_array<ToolFlag>({
  {'m', "message-size", "[MIN:]MAX", "sizes in bytes, doubling (1:4194304; collectives, 1:1048576)"},
  {'i', "iterations", "N", "timed iterations, which in a bandwidth test are windows"},
  {'x', "warmup", "N", "iterations before those"},
  {'W', "window-size", "N", "messages that a bandwidth test posts before it waits (64)"},
  {'b', "buffer-num", "single|multiple", "one buffer (default), or one for each message of a window"},
  {'p', "num-pairs", "N", "must be half the ranks"},
  {'R', "print-rate", "0|1", "whether osu_mbw_mr shows messages a second (1)"},
  {'d', "accelerator", "TYPE", "cuda, rocm or managed: a collective's memory, and what D means"},
  {'c', "validation", "[LOG]", "show that the data was checked; a collective checks every call"},
  {'z', "tail-lat", "[LIST]", "show the 50th, 90th and 99th percentile of a latency"},
  {'f', "full", "", "show a collective's fastest and slowest rank, and the iterations"},
  {'l', "in-place", "", "a collective's result takes the place of its source"},
  {'T', "type", "TYPE", "of a collective: mpi_char (default), mpi_int or mpi_float"},
  {'k', "root-rank", "fixed:RANK", "of osu_bcast and osu_reduce (fixed:0)"},
  {'M', "mem-limit", "BYTES", "leave out the sizes whose buffer is larger (536870912)"},
  {'v', "version", "", "show the versions of perftest and its libraries"},
  {'h', "help", "", "show this help"},
  {'s', "sync-option", "MODE", "one-sided operations complete by MPI_Win_flush only", "flush"},
  {'w', "win-options", "MODE", "windows come from MPI_Win_allocate, or for a GPU's memory from MPI_Win_create", "allocate"},
  {'V', "vary-window", "", "use perftest's own -t tag_bw --multi-pair --vary O=1:128", "-"},
  {'u', "validation-warmup", "N", "checks have no warm-up of their own", "0"},
  {'G', "graph", "TYPE", "--report FILE.html plots the results", "-"},
  {'P', "papi", "EVENTS", "no hardware counters are read", "-"},
  {'D', "ddt", "TYPE", "there are no derived datatypes", "-"},
  {'I', "session", "", "MPI starts without sessions", "-"},
  {'t', "num-test-calls", "N", "there are no non-blocking collectives", "-"},
  {'a', "array-size", "SIZE", "there are no non-blocking collectives", "-"},
  {'r', "cuda-target", "TARGET", "there are no non-blocking collectives", "-"},
});
// clang-format on

std::uint64_t parse_size_or_power(std::string_view text) {
  if (!text.starts_with("2^")) return parse_message_size(text);
  return std::uint64_t{1} << parse_bounded(text.substr(2), 0, 40);
}

std::vector<std::uint64_t> parse_range(std::string_view text, std::uint64_t usual_most) {
  const std::vector<std::string_view> ends = split(text, ':');
  if (ends.size() > 2) throw UsageError("write it as MAX, MIN:MAX or MIN:");
  const std::uint64_t least =
      ends.size() == 2 && !ends[0].empty() ? parse_size_or_power(ends[0]) : 1;
  const std::uint64_t most =
      ends.back().empty() ? std::max(usual_most, least) : parse_size_or_power(ends.back());
  if (least > most) throw UsageError("MIN is larger than MAX");
  return sizes_by_factor(least, most, 2);
}

class OsuTranslator {
 public:
  explicit OsuTranslator(const ToolCall& call)
      : call_(call),
        words_(call.words),
        benchmark_(*std::ranges::find(kBenchmarks, call.name, &Benchmark::name)),
        test_(*call.inventory.find_test(benchmark_.test).test),
        common_{{"test", std::string(benchmark_.test)}, {"transport", "mpi"}} {}

  ToolRun translate() && {
    if (words_.has('v')) return {{"osu"}, {}, {"--version"}};
    if (!benchmark_.mode.empty()) common_.emplace_back(benchmark_.mode, "");
    refuse_flags_of_other_benchmarks();
    choose_columns();
    choose_memory();
    if (test_.collective) {
      add_collective_rows(*test_.collective);
    } else {
      add_transfer_rows();
    }
    if (run_.rows.empty()) throw UsageError("-m and -M leave no size that this benchmark can run");
    return std::move(run_);
  }

 private:
  bool is_stream() const { return !test_.collective && test_.pattern == Pattern::stream; }

  void refuse_flags_of_other_benchmarks() const {
    const auto allow_only = [&](std::string_view letters, bool applies, std::string_view those) {
      for (const char letter : applies ? "" : letters)
        words_.refuse(letter, fmt::format("it is for {}", those));
    };
    const std::optional<CollectiveShape>& shape = test_.collective;
    allow_only("W", is_stream(), "bandwidth tests");
    allow_only("b", is_stream() && !test_.uses(kOneSided), "bandwidth tests of sends");
    allow_only("z", !is_stream(), "latency tests and collectives");
    allow_only("p", benchmark_.mode == "multi-pair", "osu_mbw_mr and osu_multi_lat");
    allow_only("R", benchmark_.name == "osu_mbw_mr", "osu_mbw_mr");
    allow_only("sw", test_.uses(kOneSided), "the put and get tests");
    allow_only("f", shape.has_value(), "collectives");
    allow_only("l", shape && shape->moves_data(), "collectives that move data");
    allow_only("mMcT", !shape || shape->moves_data(), "benchmarks that move data");
    allow_only("k", shape && shape->root != CollectiveShape::Root::none,
               "osu_bcast and osu_reduce");
  }

  void choose_columns() {
    if (!words_.last('z').value_or("").empty())
      words_.refuse('z', "it takes no list; the percentiles are 50, 90 and 99");
    if (!words_.last('c').value_or("").empty())
      words_.refuse('c', "it writes no log; a wrong byte is named on standard error");
    if (call_.own_value("verify") == "off") words_.refuse('c', "it contradicts --verify off");
    run_.imitation.osu = {std::string(call_.name), words_.has('f'), words_.has('z'),
                          words_.has('c'), words_.read('R', "1", [](std::string_view text) {
                            return parse_bounded(text, 0, 1) == 1;
                          })};
  }

  // H, D, MD and MH place each rank's buffers.
  void choose_memory() {
    const std::string device =
        words_.read('d', has_only_amd_gpus() ? "rocm" : "cuda", [](std::string_view text) {
          return std::array{"cuda", "rocm", "cuda-managed"}.at(
              parse_choice(text, {"cuda", "rocm", "managed"}));
        });
    const std::string managed = device == "rocm" ? "rocm-managed" : "cuda-managed";
    std::vector<std::string> memories;
    for (const std::string& operand : words_.operands) {
      if (operand != "H" && operand != "D" && operand != "MD" && operand != "MH") {
        throw UsageError(
            fmt::format("unexpected word '{}'; only H, D, MD and MH follow the flags", operand));
      }
      memories.push_back(operand == "H" ? "host" : operand == "D" ? device : managed);
    }
    if (!memories.empty() && (test_.collective || memories.size() != 2)) {
      throw UsageError(test_.collective ? "a collective takes -d cuda, and no H or D"
                                        : "give H or D twice: for the first rank and for the last");
    }
    if (test_.collective && words_.has('d')) memories = {device};
    if (!memories.empty()) {
      common_.emplace_back("memory", join(memories, ","));
    } else if (words_.has('d')) {
      run_.warnings.emplace_back("without D D, the buffers are in host memory in spite of -d");
    }
  }

  void add_transfer_rows() {
    const int ranks = call_.ranks.value_or(1);
    if (ranks < 2)
      throw UsageError(fmt::format(
          "{} needs two ranks; start it with mpirun -np 2, or give --pair --transport ucp",
          call_.name));
    if (words_.has('p') &&
        words_.read('p', "", parse_count) != static_cast<std::uint64_t>(ranks / 2)) {
      words_.refuse('p', "all ranks take part; start two for each pair");
    }
    if (lowercase(words_.last('T').value_or("mpi_char")) != "mpi_char")
      words_.refuse('T', "messages are plain bytes");
    const std::uint64_t window = is_stream()
                                     ? words_.read('W', "64",
                                                   [](std::string_view text) {
                                                     return parse_bounded(text, 1, kMaxOutstanding);
                                                   })
                                     : 1;
    // OSU's streams of puts and gets always have a buffer for each message of a window.
    const bool has_many_buffers = words_.read('b', "single", [](std::string_view text) {
      return parse_choice(text, {"single", "multiple"}) == 1;
    }) || (is_stream() && test_.uses(kOneSided));
    if (is_stream()) {
      common_.emplace_back("outstanding", std::to_string(window));
      common_.emplace_back("fc-window", std::to_string(window));
      if (call_.own_value("transport").value_or("mpi") == "mpi" && benchmark_.name != "osu_bibw")
        common_.emplace_back("confirm-window", "");
    }
    for (const std::uint64_t size : sizes(4 * kMiB, 1)) {
      // A put or a get needs a byte.
      if (size == 0 && test_.uses(kOneSided)) continue;
      add_row(size, is_stream() ? kOfStream : kOfLatency, window);
      run_.rows.back().emplace_back("size", std::to_string(size));
      if (has_many_buffers) {
        run_.rows.back().emplace_back("working-set",
                                      std::to_string(round_up(size, kSlotAlignment) * window));
      }
    }
  }

  void add_collective_rows(const CollectiveShape& shape) {
    if (!shape.moves_data()) return add_row(0, kOfCollective, 1);
    const std::size_t type = words_.read('T', "mpi_char", [](std::string_view text) {
      return parse_choice(text, {"mpi_char", "mpi_int", "mpi_float"});
    });
    const std::uint64_t element = type == 0 ? 1 : 4;
    common_.emplace_back("type", std::array{"i8", "i32", "f32"}.at(type));
    if (words_.has('l')) common_.emplace_back("in-place", "");
    if (words_.has('c')) common_.emplace_back("verify", "all");
    if (words_.has('k')) {
      common_.emplace_back("root", words_.read('k', "", [](std::string_view text) {
        if (!text.starts_with("fixed:"))
          throw UsageError("the root stays on one rank; give fixed:RANK");
        return std::to_string(parse_count(text.substr(text.find(':') + 1)));
      }));
    }

    // The size of reduce_scatter is that of all ranks' pieces together.
    const auto ranks = static_cast<std::uint64_t>(call_.ranks.value_or(1));
    const std::uint64_t pieces = test_.name == "reduce_scatter" ? ranks : 1;
    const bool gathers = shape.result == CollectiveShape::Pieces::one_for_each_rank;
    bool is_uneven = false;
    for (const std::uint64_t size : sizes(kMiB, gathers ? ranks : 1)) {
      const std::uint64_t piece = size / pieces / element * element;
      is_uneven |= size >= element && piece * pieces != size;
      if (piece == 0) continue;
      if (pieces > 1) run_.imitation.osu.sizes.push_back(size);
      add_row(size, kOfCollective, 1);
      run_.rows.back().emplace_back("size", std::to_string(piece));
    }
    if (is_uneven) {
      run_.warnings.emplace_back(
          "each rank's piece is rounded down to whole elements, and a size that leaves it empty "
          "has no line");
    }
  }

  // The sizes of -m for which a buffer of so many `pieces` is within -M.
  std::vector<std::uint64_t> sizes(std::uint64_t usual_most, std::uint64_t pieces) {
    std::vector<std::uint64_t> all =
        words_.read('m', ":", [&](std::string_view text) { return parse_range(text, usual_most); });
    if (!test_.collective && !words_.has('M')) return all;
    const std::uint64_t most = words_.read('M', "512M", parse_size) / pieces;
    if (std::erase_if(all, [&](std::uint64_t size) { return size > most; }) > 0) {
      run_.warnings.push_back(
          fmt::format("sizes above {} bytes are left out; -M raises that limit", most));
    }
    return all;
  }

  void add_row(std::uint64_t size, const Lengths& lengths, std::uint64_t window) {
    const bool is_small = size <= kLargestSmallMessage;
    const auto messages = [&](char letter, std::uint64_t usual, std::uint32_t least) {
      return std::to_string(window *
                            words_.read(letter, std::to_string(usual), [&](std::string_view text) {
                              return parse_bounded(text, least, 1'000'000'000);
                            }));
    };
    RowWords& row = run_.rows.emplace_back(common_);
    row.emplace_back("iterations", messages('i', is_small ? lengths.small : lengths.large, 1));
    row.emplace_back("warmup",
                     messages('x', is_small ? lengths.small_warmup : lengths.large_warmup, 0));
  }

  const ToolCall& call_;
  const ToolWords& words_;
  const Benchmark& benchmark_;
  const TestInfo& test_;
  RowWords common_;
  ToolRun run_{{"osu"}, {}};
};

}  // namespace

ToolFamily osu_family() {
  ToolFamily family{{}, {kFlags.begin(), kFlags.end()}, "[H|D H|D]", [](const ToolCall& call) {
                      return OsuTranslator(call).translate();
                    }};
  for (const Benchmark& benchmark : kBenchmarks) family.names.emplace_back(benchmark.name);
  return family;
}

}  // namespace perftest::cli
