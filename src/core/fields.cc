#include "core/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/units.h"

namespace perftest {
namespace {

constexpr auto kSetting = Field::Kind::setting;
constexpr auto kLateSetting = Field::Kind::late_setting;
constexpr auto kFigure = Field::Kind::figure;

// clang-format off
constexpr auto kFields = std::to_array<Field>({
  {.key = "name", .member = &Record::name},
  {.key = "test", .member = &Record::test, .kind = kSetting},
  {.key = "transport", .member = &Record::transport, .kind = kSetting},
  {.key = "path", .member = &Record::path},
  {.key = "type", .member = &Record::type, .kind = kSetting, .label = "{}", .mode = "{}"},
  {.key = "op", .member = &Record::op, .kind = kSetting, .usual = "sum", .label = "{}",
   .mode = "{}", .added_column = 10},
  {.key = "root", .member = &Record::root, .kind = kSetting, .usual = "0", .label = "root {}",
   .mode = "root {}", .added_column = 11},
  {.key = "in_place", .member = &Record::in_place, .kind = kSetting, .label = "in place",
   .mode = "in place", .added_column = 12},
  {.key = "pipelined", .member = &Record::pipelined, .kind = kSetting, .label = "pipelined",
   .mode = "pipelined", .added_column = 13},
  {.key = "graph", .member = &Record::graph, .kind = kSetting, .label = "graph", .mode = "graph",
   .added_column = 14},
  {.key = "with_counts", .member = &Record::with_counts, .kind = kSetting, .label = "with counts",
   .mode = "with counts", .added_column = 15},
  {.key = "backend", .member = &Record::backend, .kind = kSetting, .usual = "cpu",
   .label = "on {}", .mode = "on {}"},
  {.key = "memory", .member = &Record::memory, .kind = kSetting, .usual = "host",
   .label = "{} memory"},
  {.key = "level", .member = &Record::level, .kind = kSetting, .usual = "thread",
   .label = "{} level"},
  {.key = "self_sized", .member = &Record::self_sized, .kind = kSetting},
  {.key = "self_shaped", .member = &Record::self_shaped, .kind = kSetting, .added_column = 9},
  {.key = "size", .member = &Record::size, .kind = kSetting, .unit = Field::Unit::bytes},
  {.key = "senders", .member = &Record::senders, .kind = kLateSetting, .usual = "1",
   .label = "{} senders"},
  {.key = "threads", .member = &Record::threads, .kind = kLateSetting, .label = "-T {}",
   .added_column = 1},
  {.key = "blocks", .member = &Record::blocks, .kind = kSetting, .usual = "1",
   .label = "{} blocks", .added_column = 2},
  {.key = "split", .member = &Record::split, .kind = kSetting, .label = "split"},
  {.key = "elements", .member = &Record::elements, .kind = kSetting, .label = "-s {}"},
  {.key = "outstanding", .member = &Record::outstanding, .kind = kSetting, .usual = "1",
   .label = "-O {}"},
  {.key = "fc_window", .member = &Record::fc_window, .kind = kLateSetting, .usual = "1",
   .label = "-F {}"},
  {.key = "channels", .member = &Record::channels, .kind = kLateSetting, .usual = "1",
   .label = "{} channels"},
  {.key = "channel_policy", .member = &Record::channel_policy, .kind = kLateSetting,
   .usual = "per-thread", .label = "-Y {}"},
  {.key = "channel_seed", .member = &Record::channel_seed, .kind = kLateSetting, .usual = "0",
   .label = "seed {}", .added_column = 7},
  {.key = "working_set", .member = &Record::working_set, .kind = kSetting,
   .unit = Field::Unit::bytes, .label = "over {}"},
  {.key = "disable_p2p", .member = &Record::disable_p2p, .kind = kSetting, .label = "no p2p",
   .mode = "no p2p"},
  {.key = "fence", .member = &Record::fence, .kind = kSetting, .label = "fence", .mode = "fence"},
  {.key = "quiet_each", .member = &Record::quiet_each, .kind = kSetting, .label = "quiet",
   .mode = "quiet"},
  {.key = "wait_until", .member = &Record::wait_until, .kind = kSetting, .label = "wait until",
   .mode = "wait-until"},
  {.key = "global", .member = &Record::global, .kind = kSetting, .label = "global",
   .mode = "global"},
  {.key = "bidir", .member = &Record::bidir, .kind = kSetting, .label = "both ways",
   .mode = "bidir"},
  {.key = "reverse", .member = &Record::reverse, .kind = kSetting, .label = "reverse",
   .mode = "reverse", .added_column = 29},
  {.key = "self_endpoint", .member = &Record::self_endpoint, .kind = kSetting,
   .label = "self endpoint", .mode = "self endpoint", .added_column = 35},
  {.key = "rate_bytes_per_s", .member = &Record::rate_bytes_per_s, .kind = kSetting,
   .unit = Field::Unit::bytes_per_s, .label = "at {}", .mode = "at {}", .added_column = 30},
  {.key = "rate_messages_per_s", .member = &Record::rate_messages_per_s, .kind = kSetting,
   .unit = Field::Unit::per_s, .label = "at {}", .mode = "at {}", .added_column = 31},
  {.key = "load", .member = &Record::load, .kind = kSetting, .label = "under load '{}'",
   .mode = "under load", .added_column = 32,
   .column_parts = "options idle/mean idle/p99 slowdown_mean slowdown_p99 bandwidth_bytes_per_s "
                   "shares_cpus"},
  {.key = "multi_pair", .member = &Record::multi_pair, .kind = kSetting, .label = "multi-pair",
   .mode = "multi-pair"},
  {.key = "all_pairs", .member = &Record::all_pairs, .kind = kSetting, .label = "all pairs",
   .mode = "all pairs"},
  // Not a setting: the first release saved such a row only as having one rank, and matching goes by
  // that so that its files still pair.
  {.key = "to_itself", .member = &Record::to_itself, .mode = "to itself", .added_column = 8},
  {.key = "options", .member = &Record::options, .kind = kSetting},
  {.key = "verified", .member = &Record::verified, .kind = kLateSetting, .usual = "last",
   .label = "verify {}"},
  {.key = "ranks", .member = &Record::ranks, .kind = kLateSetting, .label = "{}"},
  {.key = "stage", .member = &Record::stage, .kind = kSetting, .label = "stage {}",
   .added_column = 26},
  {.key = "rail", .member = &Record::rail, .kind = kSetting, .label = "rail {}", .added_column = 27},
  {.key = "gpu_index", .member = &Record::gpu_index, .kind = kSetting, .label = "GPU {}",
   .added_column = 28},

  {.key = "varied", .member = &Record::varied, .added_column = 22},
  {.key = "varied_group", .member = &Record::varied_group, .added_column = 23},
  {.key = "ab_side", .member = &Record::ab_side, .added_column = 24},
  {.key = "ab_pair", .member = &Record::ab_pair, .added_column = 25},
  {.key = "hosts", .member = &Record::hosts, .added_column = 3},
  {.key = "cpus", .member = &Record::cpus},
  {.key = "gpus", .member = &Record::gpus},
  {.key = "started", .member = &Record::started, .added_column = 4},
  {.key = "status", .member = &Record::status},
  {.key = "reason", .member = &Record::reason},

  {.key = "rounds", .member = &Record::rounds, .kind = kFigure},
  {.key = "warmup_iterations", .member = &Record::warmup_iterations, .kind = kFigure},
  {.key = "iterations", .member = &Record::iterations, .kind = kFigure},
  {.key = "duration_s", .member = &Record::duration_s, .kind = kFigure},
  {.key = "messages", .member = &Record::messages, .kind = kFigure},
  {.key = "bytes", .member = &Record::bytes, .kind = kFigure},
  {.key = "seconds", .member = &Record::seconds, .kind = kFigure},
  {.key = "bandwidth_bytes_per_s", .member = &Record::bandwidth_bytes_per_s, .kind = kFigure},
  {.key = "flop_per_s", .member = &Record::flop_per_s, .kind = kFigure},
  {.key = "messages_per_s", .member = &Record::messages_per_s, .kind = kFigure},
  {.key = "total_size", .member = &Record::total_size, .kind = kFigure, .added_column = 16},
  {.key = "algbw_bytes_per_s", .member = &Record::algbw_bytes_per_s, .kind = kFigure,
   .added_column = 17},
  {.key = "busbw_bytes_per_s", .member = &Record::busbw_bytes_per_s, .kind = kFigure,
   .added_column = 18},
  {.key = "latency_us", .member = &Record::latency_us, .kind = kFigure},
  {.key = "interval", .member = &Record::interval, .kind = kFigure, .added_column = 20,
   .column_parts = "scope"},
  {.key = "across_ranks", .member = &Record::across_ranks, .kind = kFigure},
  {.key = "per_rank", .member = &Record::per_rank, .kind = kFigure, .added_column = 5},
  {.key = "straggler", .member = &Record::straggler, .kind = kFigure, .added_column = 19,
   .column_parts = "rank host share"},
  {.key = "disturbance", .member = &Record::disturbance, .kind = kFigure, .added_column = 21,
   .column_parts = "cause rank share"},
  {.key = "per_round", .member = &Record::per_round, .kind = kFigure, .added_column = 6},
  {.key = "per_round_p50_us", .member = &Record::per_round_p50_us, .kind = kFigure},
  {.key = "per_round_p99_us", .member = &Record::per_round_p99_us, .kind = kFigure},
  {.key = "values", .member = &Record::values, .kind = kFigure},
  {.key = "devices", .member = &Record::devices, .kind = kFigure},
  {.key = "every_s", .member = &Record::every_s, .added_column = 33},
  {.key = "series_metric", .member = &Record::series_metric},
  {.key = "series", .member = &Record::series, .added_column = 34},
  {.key = "limit_missed", .member = &Record::limit_missed},
  {.key = "notes", .member = &Record::notes},
});
// clang-format on

// As -s takes them: "512:2" or "8,16".
std::string spell_counts(const std::vector<std::uint64_t>& counts) {
  const bool alike = std::equal(counts.begin() + 1, counts.end(), counts.begin());
  return alike ? fmt::format("{}:{}", counts.front(), counts.size())
               : fmt::format("{}", fmt::join(counts, ","));
}

std::string spell_number(double number, Field::Unit unit) {
  if (unit == Field::Unit::bytes_per_s) return format_bandwidth(number);
  return unit == Field::Unit::per_s ? format_rate(number) : fmt::format("{}", number);
}

}  // namespace

std::span<const Field> fields() { return kFields; }

bool has_value(const Field& field, const Record& record) {
  const auto applies = [&]<class Type>(Type Record::*member) {
    if constexpr (std::is_same_v<Type, RowStatus>) {
      return true;
    } else if constexpr (std::is_constructible_v<bool, Type>) {
      return static_cast<bool>(record.*member);
    } else {
      return !(record.*member).empty();
    }
  };
  return std::visit(applies, field.member);
}

std::optional<std::string> unusual_value(const Field& field, const Record& record) {
  if (!has_value(field, record)) return {};
  std::string text;
  if (const auto* word = std::get_if<std::string Record::*>(&field.member)) {
    text = record.**word;
  } else if (const auto* count =
                 std::get_if<std::optional<std::uint64_t> Record::*>(&field.member)) {
    const std::uint64_t value = (record.**count).value();
    text = field.unit == Field::Unit::bytes ? format_size(value) : std::to_string(value);
  } else if (const auto* number = std::get_if<std::optional<double> Record::*>(&field.member)) {
    text = spell_number((record.**number).value(), field.unit);
  } else if (const auto* load = std::get_if<std::optional<Load> Record::*>(&field.member)) {
    text = (record.**load).value().options;
  } else if (const auto* list = std::get_if<std::vector<std::uint64_t> Record::*>(&field.member)) {
    text = spell_counts(record.**list);
  }
  if (!field.usual.empty() && text == field.usual) return {};
  return text;
}

std::string fill_in(std::string_view words, std::string_view value) {
  return fmt::format(fmt::runtime(words), value);
}

void clear_figures(Record& record) {
  for (const Field& field : kFields) {
    if (field.kind != kFigure) continue;
    std::visit([&]<class Type>(Type Record::*member) { record.*member = Type{}; }, field.member);
  }
  if (record.series.empty()) record.limit_missed.clear();
  if (record.load) record.load->figures.reset();
}

}  // namespace perftest
