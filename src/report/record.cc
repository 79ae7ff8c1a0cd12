#include "report/record.h"

#include "core/text.h"

namespace perftest::report {
namespace {

void add_figures(Json& record, const Figures& figures, LatencyKind kind) {
  record["warmup_iterations"] = figures.warmup_iterations;
  record["iterations"] = figures.iterations;
  record["messages"] = figures.messages;
  record["bytes"] = figures.bytes;
  record["seconds"] = figures.time.count();
  record["bandwidth_bytes_per_s"] = figures.bandwidth_bytes_per_s();
  record["messages_per_s"] = figures.messages_per_s();

  const Latency& latency = figures.latency;
  const auto us = [](Seconds time) { return time.count() * 1e6; };
  record["latency_us"] = {
      {"kind", name_of(kind)},  {"samples", latency.samples}, {"mean", us(latency.mean)},
      {"min", us(latency.min)}, {"p50", us(latency.p50)},     {"p90", us(latency.p90)},
      {"p99", us(latency.p99)}, {"p999", us(latency.p999)},   {"max", us(latency.max)}};
}

}  // namespace

Json record_of(const Result& result) {
  const Spec& spec = result.spec;
  Json record;
  record["name"] = spec.name;
  record["test"] = spec.test->name;
  record["transport"] = spec.transport;
  if (!result.path.empty()) record["path"] = result.path;
  if (spec.disable_p2p) record["disable_p2p"] = true;
  record["backend"] = per_side(spec.initiator.backend, spec.target.backend);
  record["memory"] = per_side(spec.initiator.memory_type().name, spec.target.memory_type().name);
  record["level"] = name_of(spec.level);
  record["size"] = spec.size_bytes;
  if (spec.test->is_piecewise()) record["elements"] = spec.pieces;
  record["senders"] = spec.senders;
  if (spec.split) record["split"] = true;
  record["outstanding"] = spec.outstanding;
  if (spec.fc_window) record["fc_window"] = *spec.fc_window;
  if (result.figures && spec.channels > 0) {
    record["channels"] = spec.channels;
    record["channel_policy"] = name_of(spec.channel_policy);
  }
  if (spec.working_set_bytes > 0) record["working_set"] = spec.working_set_bytes;
  if (spec.fence) record["fence"] = true;
  if (spec.quiet_each) record["quiet_each"] = true;
  if (!result.ranks.empty()) record["ranks"] = result.ranks;
  if (!result.cpus.empty()) record["cpus"] = result.cpus;
  for (const GpuInfo& gpu : result.gpus) record["gpus"].push_back(gpu.index);

  record["status"] = name_of(result.status);
  if (!result.reason.empty()) record["reason"] = result.reason;
  if (result.figures || result.status == RowStatus::planned) {
    record["verified"] = name_of(spec.verify);
  }
  if (result.figures) {
    add_figures(record, *result.figures, spec.test->latency_kind);
  } else if (result.status == RowStatus::planned) {
    if (spec.warmup_iterations) record["warmup_iterations"] = *spec.warmup_iterations;
    if (spec.iterations) record["iterations"] = *spec.iterations;
  }
  if (result.figures) record["notes"] = Json::array();
  for (const Note note : result.notes) record["notes"].push_back(name_of(note));
  return record;
}

std::string to_text(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace perftest::report
