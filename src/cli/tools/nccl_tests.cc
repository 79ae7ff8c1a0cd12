// The flags and defaults of nccl-tests and rccl-tests, as rows. Each line of their output is two
// rows: out of place, and in place.
#include <algorithm>
#include <array>

#include "cli/batch.h"
#include "cli/tools/tool.h"
#include "core/element_type.h"
#include "core/text.h"
#include "core/units.h"
#include "core/values.h"

namespace perftest::cli {
namespace {

struct Program {
  std::string_view name;
  std::string_view test;
  bool checks_in_place = true;  // false where the result in place is undefined
};

constexpr auto kPrograms = std::to_array<Program>({
    {"all_reduce_perf", "allreduce"},
    {"all_gather_perf", "allgather"},
    {"reduce_scatter_perf", "reduce_scatter"},
    {"reduce_perf", "reduce"},
    {"broadcast_perf", "broadcast"},
    {"alltoall_perf", "alltoall", false},
    {"sendrecv_perf", "sendrecv", false},
});

// clang-format off
constexpr auto kNcclTestsFlags = std::to_array<ToolFlag>({
  {'b', "minbytes", "SIZE", "the first size (32M)"},
  {'e', "maxbytes", "SIZE", "the last size (32M)"},
  {'i', "stepbytes", "SIZE", "from one size to the next (1M)"},
  {'f', "stepfactor", "N", "multiply the size by this instead"},
  {'g', "ngpus", "N", "GPUs on this host, each of which gets a process; 1 under a launcher"},
  {'t', "nthreads", "N", "multiplies -g"},
  {'n', "iters", "N", "timed calls (20)"},
  {'w', "warmup_iters", "N", "calls before those (5)"},
  {'N', "run_cycles", "N", "go through all sizes so often (1)"},
  {'d', "datatype", "TYPE", "int8 to uint64, half, bfloat16, float (default), double, or all"},
  {'o', "op", "OP", "sum (default), prod, min or max"},
  {'r', "root", "RANK", "of broadcast_perf and reduce_perf (0), or all"},
  {'c', "check", "N", "0 turns off the check of the last calls"},
  {'z', "blocking", "0|1", "1 waits for each call, and then for all ranks"},
  {'G', "cudagraph", "N", "capture the calls in a graph, and launch it so often"},
  {'a', "average", "0|1|2|3", "the time of rank 0, or the ranks' mean (default), least or most"},
  {'T', "timeout", "SECONDS", "give up when nothing has moved for so long (30)"},
  {'h', "help", "", "show this help"},
  {'p', "parallel_init", "0|1", "it is 0 or 1, and either way each process sets up its own GPU", "0,1"},
  {'m', "agg_iters", "N", "calls are not grouped by ncclGroupStart", "1"},
  {'y', "stream_null", "0|1", "each rank has a stream of its own", "0"},
  {'C', "report_cputime", "0|1", "the time is always that until the calls have finished", "0"},
  {'R', "local_register", "MODE", "buffers are not registered with NCCL", "0"},
  {'x', "cta_policy", "POLICY", "set NCCL_CTA_POLICY instead", "0"},
  {'D', "device_implementation", "N", "the collectives are NCCL's own", "0"},
  {'V', "device_cta_count", "N", "the collectives are NCCL's own", "-"},
  {'J', "output_file", "FILE", "--save FILE writes the results as perftest's JSON", "-"},
});
// clang-format on

// nccl-tests rounds each rank's piece of a buffer down to a multiple of this.
constexpr std::uint64_t kPieceAlignment = 16;

std::vector<std::string> parse_types(std::string_view text) {
  if (text == "all") return {"i8", "u8", "i32", "u32", "i64", "u64", "f16", "f32", "f64", "bf16"};
  return {parse_element_type(text).name()};
}

class NcclTestsTranslator {
 public:
  explicit NcclTestsTranslator(const ToolCall& call)
      : call_(call),
        words_(call.words),
        program_(*std::ranges::find(kPrograms, call.name, &Program::name)),
        shape_(call.inventory.find_test(program_.test).test->collective.value()),
        common_{{"test", std::string(program_.test)}, {"transport", "nccl"}} {}

  ToolRun translate() && {
    if (!words_.operands.empty())
      throw UsageError(fmt::format("unexpected word '{}'", words_.operands.front()));
    if (call_.own_value("verify")) words_.refuse('c', "give it or --verify");
    count_ranks();
    choose_timing();
    if (call_.own_value("transport").value_or("nccl") == "nccl")
      common_.emplace_back("backend", has_only_amd_gpus() ? "hip" : "cuda");
    const std::string reduction = words_.read('o', "sum", [](std::string_view text) {
      return std::string(name_of(parse_named<Reduction>(text, kReductionNames)));
    });
    if (shape_.reduces) common_.emplace_back("op", reduction);

    const std::vector<std::uint64_t> all_sizes = sizes();
    for (const std::string& type : words_.read('d', "float", parse_types)) {
      for (const std::uint64_t root : roots()) add_lines(type, root, all_sizes);
    }
    if (run_.rows.empty())
      throw UsageError("-b and -e: at each size, a rank's piece would be empty");
    if (const std::size_t empty = run_.imitation.nccl.empty_lines; empty > 0) {
      run_.warnings.push_back(fmt::format(
          "{} left out, in which a rank's piece would be empty; the average counts each as 0",
          count_of(empty, "line")));
    }
    return std::move(run_);
  }

 private:
  std::uint32_t number(char letter, std::string_view usual, std::uint32_t least,
                       std::uint32_t most = 1'000'000'000) const {
    return words_.read(letter, usual,
                       [&](std::string_view text) { return parse_bounded(text, least, most); });
  }

  // A GPU has a process of its own here, and only a job of one task can start more.
  void count_ranks() {
    const std::uint32_t gpus = number('g', "1", 1, 1024) * number('t', "1", 1, 1024);
    if (gpus == 1) {
      ranks_ = static_cast<std::uint64_t>(call_.ranks.value_or(1));
    } else if (call_.ranks.value_or(1) == 1) {
      ranks_ = gpus;
      run_.words = {"--ranks", std::to_string(gpus)};
    } else {
      throw UsageError(
          fmt::format("-g and -t: each rank drives one GPU; start {} ranks for each of the present "
                      "ones, and give -g 1",
                      gpus));
    }
  }

  void choose_timing() {
    const std::uint32_t launches = number('G', "0", 0);
    common_.emplace_back(
        "iterations", std::to_string(std::uint64_t{number('n', "20", 1)} * std::max(launches, 1U)));
    common_.emplace_back("warmup", std::to_string(number('w', "5", 0)));
    if (launches > 0) common_.emplace_back("graph", "");
    if (number('z', "0", 0, 1) == 0) common_.emplace_back("pipelined", "");
    if (words_.has('T')) {
      const std::uint32_t seconds = number('T', "", 0);
      run_.words.insert(run_.words.end(),
                        {"--timeout", seconds == 0 ? "24h" : std::to_string(seconds)});
    }
    run_.imitation.nccl.average = static_cast<NcclStyle::Average>(number('a', "1", 0, 3));
  }

  std::vector<std::uint64_t> sizes() {
    const auto size_of = [&](char letter, std::string_view usual) {
      return words_.read(letter, usual,
                         [](std::string_view text) { return parse_message_size(text); });
    };
    const std::uint64_t least = size_of('b', "32M");
    const std::uint64_t most = size_of('e', "32M");
    if (least > most)
      throw UsageError(fmt::format("-b is {} bytes, which is more than the {} of -e", least, most));
    const std::uint32_t factor = number('f', "1", 0);
    const std::uint64_t step = size_of('i', "1M");
    run_.imitation.nccl.parameters = fmt::format(
        "nThread {} nGpus {} minBytes {} maxBytes {} step: {}({}) warmup iters: {} iters: {} agg "
        "iters: 1 validation: {} graph: {}",
        number('t', "1", 1), number('g', "1", 1), least, most, factor > 1 ? factor : step,
        factor > 1 ? "factor" : "bytes", number('w', "5", 0), number('n', "20", 1),
        number('c', "1", 0), number('G', "0", 0));
    if (least == most) return {least};
    if (factor > 1) return sizes_by_factor(least, most, factor);
    return words_.read('i', "1M",
                       [&](std::string_view) { return sizes_by_step(least, most, step); });
  }

  std::vector<std::uint64_t> roots() const {
    const std::string text = words_.last('r').value_or("0");
    if (text != "all" && text != "-1")
      return {number('r', "0", 0, static_cast<std::uint32_t>(ranks_ - 1))};
    return sizes_by_step(0, shape_.root == CollectiveShape::Root::none ? 0 : ranks_ - 1, 1);
  }

  void add_lines(const std::string& type, std::uint64_t root,
                 const std::vector<std::uint64_t>& all_sizes) {
    const bool has_pieces = shape_.has_piece_for_each_rank();
    const std::uint64_t unit = has_pieces ? kPieceAlignment : parse_element_type(type).bytes();
    const bool checks = number('c', "1", 0) > 0;
    const std::uint32_t cycles = number('N', "1", 1);
    for (std::uint32_t cycle = 0; cycle < cycles; ++cycle) {
      for (const std::uint64_t size : all_sizes) {
        if (run_.rows.size() + 2 * run_.imitation.nccl.empty_lines >= kMaxRows) {
          throw UsageError(fmt::format("a run has at most {} lines", kMaxRows / 2));
        }
        const std::uint64_t piece = size / (has_pieces ? ranks_ : 1) / unit * unit;
        if (piece == 0) {
          ++run_.imitation.nccl.empty_lines;
          continue;
        }
        RowWords row = common_;
        row.insert(row.end(), {{"type", type},
                               {"root", std::to_string(root)},
                               {"size", std::to_string(piece)},
                               {"verify", checks ? "last" : "off"}});
        run_.rows.push_back(row);
        if (!program_.checks_in_place) row.back().second = "off";
        row.emplace_back("in-place", "");
        run_.rows.push_back(std::move(row));
      }
    }
  }

  const ToolCall& call_;
  const ToolWords& words_;
  const Program& program_;
  CollectiveShape shape_;
  RowWords common_;
  std::uint64_t ranks_ = 1;
  ToolRun run_{{"nccl-tests"}, {}};
};

}  // namespace

ToolFamily nccl_tests_family() {
  ToolFamily family{
      {}, {kNcclTestsFlags.begin(), kNcclTestsFlags.end()}, "", [](const ToolCall& call) {
        return NcclTestsTranslator(call).translate();
      }};
  for (const Program& program : kPrograms) family.names.emplace_back(program.name);
  return family;
}

}  // namespace perftest::cli
