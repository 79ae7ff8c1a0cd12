#include "core/record_json.h"

#include <utility>
#include <variant>

#include "core/fields.h"
#include "core/json_value.h"

namespace perftest {
namespace {

// encode() and decode() have an overload for each type that a Field's member is made of.

template <class Plain>
Json encode(const Plain& value) {
  return value;
}

Json encode(RowStatus status) { return name_of(status); }

Json encode(const GpuInfo& gpu) { return gpu.index; }

Json encode(const LatencyFigures& latency) {
  Json object{{"kind", latency.kind}, {"samples", latency.samples}, {"mean", latency.mean},
              {"min", latency.min},   {"p50", latency.p50},         {"p90", latency.p90},
              {"p99", latency.p99},   {"p999", latency.p999},       {"max", latency.max}};
  if (latency.percentile_rank) {
    object["percentile"] = {{"rank", *latency.percentile_rank}, {"value", latency.percentile}};
  }
  return object;
}

Json encode(const Interval& interval) {
  Json object{{"metric", interval.metric}, {"low", interval.low}, {"high", interval.high}};
  if (!interval.scope.empty()) object["scope"] = interval.scope;
  return object;
}

Json encode(const Disturbance& disturbance) {
  return {{"cause", disturbance.cause},
          {"rank", disturbance.rank},
          {"host", disturbance.host},
          {"share", disturbance.share},
          {"involuntary_switches", disturbance.involuntary_switches}};
}

Json encode(const RankSummary& summary) {
  Json object{{"min", summary.min}, {"max", summary.max}, {"mean", summary.mean}};
  if (summary.slowest_rank) object["slowest_rank"] = *summary.slowest_rank;
  if (!summary.slowest_host.empty()) object["slowest_host"] = summary.slowest_host;
  return object;
}

Json encode(const RankFigure& figure) {
  return {{"rank", figure.rank}, {"host", figure.host}, {"value", figure.value}};
}

Json encode(const Straggler& straggler) {
  return {{"rank", straggler.rank}, {"host", straggler.host}, {"share", straggler.share}};
}

Json encode(const Greeting& greeting) {
  return {{"rank", greeting.rank}, {"from", greeting.from}, {"value", greeting.value}};
}

Json encode(const DeviceTraffic& device) {
  return {{"rank", device.rank},
          {"name", device.name},
          {"sent_bytes", device.sent_bytes},
          {"received_bytes", device.received_bytes},
          {"errors", device.errors}};
}

Json encode(const Point& point) {
  Json object{{"start_s", point.start_s}, {"seconds", point.seconds}, {"value", point.value}};
  if (const std::optional<Percentiles>& us = point.percentiles) {
    object.update({{"iterations", us->iterations},
                   {"p50", us->p50},
                   {"p90", us->p90},
                   {"p99", us->p99},
                   {"p999", us->p999},
                   {"max", us->max}});
  }
  if (point.worst) object["worst"] = *point.worst;
  return object;
}

Json encode(const Load& load) {
  Json object{{"options", load.options}};
  if (const std::optional<Load::Figures>& figures = load.figures) {
    object.update({{"idle", encode(figures->idle)},
                   {"idle_bandwidth_bytes_per_s", figures->idle_bandwidth_bytes_per_s},
                   {"slowdown_mean", figures->slowdown_mean},
                   {"slowdown_p99", figures->slowdown_p99},
                   {"bandwidth_bytes_per_s", figures->bandwidth_bytes_per_s},
                   {"pattern", figures->pattern},
                   {"ranks", figures->ranks},
                   {"shares_cpus", figures->shares_cpus}});
  }
  return object;
}

template <class Item>
Json encode(const std::optional<Item>& item) {
  return encode(item.value());
}

template <class Item>
Json encode(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(encode(item));
  return list;
}

void decode(const JsonValue& json, bool& flag) { flag = json.is_true(); }
void decode(const JsonValue& json, int& number) { number = json.count_as<int>(); }
void decode(const JsonValue& json, unsigned& number) { number = json.count_as<unsigned>(); }
void decode(const JsonValue& json, std::uint64_t& count) { count = json.count().value_or(0); }
void decode(const JsonValue& json, double& number) { number = json.number().value_or(0); }
void decode(const JsonValue& json, std::string& text) { text = json.text(); }
void decode(const JsonValue& json, GpuInfo& gpu) { decode(json, gpu.index); }

void decode(const JsonValue& json, std::map<std::string, std::string>& entries) {
  entries = json.entries();
}

void decode(const JsonValue& json, RowStatus& status) {
  const std::string name = json.text();
  for (const RowStatus known :
       {RowStatus::planned, RowStatus::ok, RowStatus::skipped, RowStatus::failed}) {
    if (name_of(known) != name) continue;
    status = known;
    return;
  }
  json.reject("ok, skipped, failed or planned");
}

void decode(const JsonValue& json, LatencyFigures& latency) {
  decode(json["kind"], latency.kind);
  decode(json["samples"], latency.samples);
  decode(json["mean"], latency.mean);
  decode(json["min"], latency.min);
  decode(json["p50"], latency.p50);
  decode(json["p90"], latency.p90);
  decode(json["p99"], latency.p99);
  decode(json["p999"], latency.p999);
  decode(json["max"], latency.max);
  latency.percentile_rank = json["percentile"]["rank"].number();
  decode(json["percentile"]["value"], latency.percentile);
}

// An interval without both its ends, or with them the wrong way round, is taken as none.
void decode(const JsonValue& json, std::optional<Interval>& interval) {
  const std::optional<double> low = json["low"].number();
  const std::optional<double> high = json["high"].number();
  if (!low || !high || *low > *high) return;
  interval = Interval{json["metric"].text(), *low, *high, json["scope"].text()};
}

void decode(const JsonValue& json, Disturbance& disturbance) {
  decode(json["cause"], disturbance.cause);
  decode(json["rank"], disturbance.rank);
  decode(json["host"], disturbance.host);
  decode(json["share"], disturbance.share);
  decode(json["involuntary_switches"], disturbance.involuntary_switches);
}

void decode(const JsonValue& json, RankSummary& summary) {
  decode(json["min"], summary.min);
  decode(json["mean"], summary.mean);
  decode(json["max"], summary.max);
  if (const JsonValue rank = json["slowest_rank"]) summary.slowest_rank = rank.count_as<int>();
  decode(json["slowest_host"], summary.slowest_host);
}

void decode(const JsonValue& json, RankFigure& figure) {
  decode(json["rank"], figure.rank);
  decode(json["host"], figure.host);
  decode(json["value"], figure.value);
}

void decode(const JsonValue& json, Straggler& straggler) {
  decode(json["rank"], straggler.rank);
  decode(json["host"], straggler.host);
  decode(json["share"], straggler.share);
}

void decode(const JsonValue& json, Greeting& greeting) {
  decode(json["rank"], greeting.rank);
  decode(json["from"], greeting.from);
  greeting.value = json["value"].integer();
}

void decode(const JsonValue& json, DeviceTraffic& device) {
  decode(json["rank"], device.rank);
  decode(json["name"], device.name);
  decode(json["sent_bytes"], device.sent_bytes);
  decode(json["received_bytes"], device.received_bytes);
  for (const auto& [counter, spelling] : json["errors"].entries()) {
    decode(json["errors"][counter], device.errors[counter]);
  }
}

void decode(const JsonValue& json, Point& point) {
  decode(json["start_s"], point.start_s);
  decode(json["seconds"], point.seconds);
  decode(json["value"], point.value);
  point.worst = json["worst"].number();
  if (!json["p50"]) return;
  Percentiles us;
  decode(json["iterations"], us.iterations);
  decode(json["p50"], us.p50);
  decode(json["p90"], us.p90);
  decode(json["p99"], us.p99);
  decode(json["p999"], us.p999);
  decode(json["max"], us.max);
  point.percentiles = us;
}

void decode(const JsonValue& json, Load& load) {
  decode(json["options"], load.options);
  if (!json["idle"]) return;
  Load::Figures figures;
  decode(json["idle"], figures.idle);
  decode(json["idle_bandwidth_bytes_per_s"], figures.idle_bandwidth_bytes_per_s);
  decode(json["slowdown_mean"], figures.slowdown_mean);
  decode(json["slowdown_p99"], figures.slowdown_p99);
  decode(json["bandwidth_bytes_per_s"], figures.bandwidth_bytes_per_s);
  decode(json["pattern"], figures.pattern);
  figures.ranks = json["ranks"].counts<int>();
  decode(json["shares_cpus"], figures.shares_cpus);
  load.figures = std::move(figures);
}

template <class Item>
void decode(const JsonValue& json, std::optional<Item>& item) {
  Item value{};
  decode(json, value);
  item = std::move(value);
}

template <class Item>
void decode(const JsonValue& json, std::vector<Item>& items) {
  for (const JsonValue& item : json.items()) decode(item.required(), items.emplace_back());
}

}  // namespace

Json to_json(const Record& record) {
  // An ordered object is a vector, which would copy its entries to grow and search them to insert.
  Json object = Json::object();
  auto& entries = object.get_ref<Json::object_t&>();
  entries.reserve(fields().size());
  for (const Field& field : fields()) {
    if (!has_value(field, record)) continue;
    entries.emplace_back(
        field.key, std::visit([&](auto member) { return encode(record.*member); }, field.member));
  }
  // A row that is ok always has `notes`, even an empty list, because scripts loop over it.
  if (record.is_ok() && record.notes.empty()) object["notes"] = Json::array();
  return object;
}

Json to_json(const Point& point) { return encode(point); }

Record record_from_json(const nlohmann::json& object, const std::string& place) {
  const JsonValue result(&object, place);
  result["test"].required();
  result["status"].required();
  Record record;
  for (const Field& field : fields()) {
    const JsonValue value = result[std::string(field.key)];
    if (value) std::visit([&](auto member) { decode(value, record.*member); }, field.member);
  }
  if (!result["name"]) record.name = record.test;
  return record;
}

std::string to_indented_text(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string as_valid_utf8(std::string_view text) {
  return Json::parse(to_one_line(text)).get<std::string>();
}

std::string to_one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace perftest
