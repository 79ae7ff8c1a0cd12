#include "output/record.h"

#include <cmath>

#include "core/inventory.h"
#include "core/text.h"

namespace perftest::output {
namespace {

double in_us(Seconds time) { return time.count() * 1e6; }

void add_settings(Json& record, const Result& result) {
  const Spec& spec = result.spec;
  const TestInfo& test = *spec.test;
  const auto add_switch = [&](const char* key, bool on) {
    if (on) record[key] = true;
  };
  record["name"] = spec.name;
  record["test"] = test.name;
  if (test.has_transport) record["transport"] = spec.transport;
  if (!result.path.empty()) record["path"] = result.path;
  add_switch("disable_p2p", spec.disable_p2p);
  record["backend"] = per_side(spec.initiator.backend, spec.target.backend);
  record["memory"] = per_side(spec.initiator.memory_type().name, spec.target.memory_type().name);
  record["level"] = name_of(spec.level);
  if (!test.has_transport) record["type"] = spec.type.name();
  add_switch("self_sized", spec.self_sized);
  if (!spec.self_sized || result.figures) record["size"] = spec.size_bytes;
  if (test.uses(kPiecewise) || spec.pieces.size() > 1) record["elements"] = spec.pieces;
  if (test.has_transport || spec.threads || result.figures) record["senders"] = spec.senders;
  add_switch("split", spec.split);
  if (!(test.participants == Participants::all)) {
    record["outstanding"] = spec.outstanding;
    if (spec.fc_window) record["fc_window"] = *spec.fc_window;
    const bool is_settled = result.figures || (result.status == RowStatus::planned &&
                                               spec.fc_window && spec.transport != kAutoTransport);
    if (is_settled && spec.channels > 0) {
      record["channels"] = spec.channels;
      record["channel_policy"] = name_of(spec.channel_policy);
      if (spec.channel_policy == ChannelPolicy::random) record["channel_seed"] = spec.channel_seed;
    }
  }
  if (spec.working_set_bytes > 0) record["working_set"] = spec.working_set_bytes;
  add_switch("fence", spec.fence);
  add_switch("quiet_each", spec.quiet_each);
  add_switch("wait_until", spec.wait_until);
  add_switch("global", spec.global);
  add_switch("bidir", spec.bidir);
  add_switch("multi_pair", spec.pairing == Pairing::multi_pair);
  add_switch("all_pairs", spec.pairing == Pairing::all_pairs);
  if (const auto options = describe(spec.tuning); !options.empty()) record["options"] = options;
}

Json latency_record(const Latency& latency, const Spec& spec) {
  Json record{{"kind", name_of(spec.latency_kind())},
              {"samples", latency.samples},
              {"mean", in_us(latency.mean)},
              {"min", in_us(latency.min)},
              {"p50", in_us(latency.p50)},
              {"p90", in_us(latency.p90)},
              {"p99", in_us(latency.p99)},
              {"p999", in_us(latency.p999)},
              {"max", in_us(latency.max)}};
  if (spec.percentile)
    record["percentile"] = {{"rank", *spec.percentile}, {"value", in_us(latency.chosen)}};
  return record;
}

void add_figures(Json& record, const Result& result, const Figures& figures) {
  const Spec& spec = result.spec;
  const Metric metric = metric_of(spec);
  if (result.rounds > 1) record["rounds"] = result.rounds;
  record["warmup_iterations"] = figures.warmup_iterations;
  record["iterations"] = figures.iterations;
  if (spec.test->has_transport) record["messages"] = figures.messages;
  if (metric != Metric::flop_rate) record["bytes"] = figures.bytes;
  record["seconds"] = figures.time.count();
  if (metric == Metric::flop_rate) {
    record["flop_per_s"] = headline_of(result);
  } else {
    record["bandwidth_bytes_per_s"] = bandwidth_of(result);
  }
  if (spec.test->has_transport) {
    record["messages_per_s"] = figures.messages_per_s();
    record["latency_us"] = latency_record(figures.latency, spec);
  }

  const double unit = metric == Metric::latency ? 1e6 : 1;
  if (figures.margin) {
    const double headline = unit * headline_of(result);
    const double factor = std::exp(*figures.margin);
    record["interval"] = {
        {"metric", key_of(metric)}, {"low", headline / factor}, {"high", headline * factor}};
  }
  if (const auto& across = figures.across_ranks) {
    record["across_ranks"] = {{"min", unit * across->min()},
                              {"max", unit * across->max()},
                              {"mean", unit * across->mean()},
                              {"slowest_rank", across->slowest},
                              {"slowest_host", across->hosts.at(across->slowest)}};
  }
  for (const Greeting& each : result.greetings) {
    record["values"].push_back({{"rank", each.rank}, {"from", each.from}, {"value", each.value}});
  }
  if (!result.limit_missed.empty()) record["limit_missed"] = result.limit_missed;
  record["notes"] = Json::array();
}

}  // namespace

Json record_of(const Result& result) {
  const Spec& spec = result.spec;
  Json record;
  add_settings(record, result);
  if (!result.ranks.empty()) record["ranks"] = result.ranks;
  if (!result.cpus.empty()) record["cpus"] = result.cpus;
  for (const GpuInfo& gpu : result.gpus) record["gpus"].push_back(gpu.index);

  record["status"] = name_of(result.status);
  if (!result.reason.empty()) record["reason"] = result.reason;
  if (result.figures || result.status == RowStatus::planned)
    record["verified"] = name_of(spec.verify);
  if (result.figures) {
    add_figures(record, result, *result.figures);
  } else if (result.status == RowStatus::planned) {
    if (spec.warmup_iterations) record["warmup_iterations"] = *spec.warmup_iterations;
    if (spec.iterations) record["iterations"] = *spec.iterations;
    if (spec.duration) record["duration_s"] = Seconds(*spec.duration).count();
  }
  for (const Note note : result.notes) record["notes"].push_back(name_of(note));
  return record;
}

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace perftest::output
