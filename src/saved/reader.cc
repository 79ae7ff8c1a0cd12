#include "saved/reader.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/input.h"
#include "core/units.h"
#include "saved/json_field.h"
#include "saved/json_tree.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

constexpr std::uint64_t kNewestSchema = 1;

// As -s takes them.
std::string spell_elements(const std::vector<std::uint64_t>& sizes) {
  const bool alike = std::equal(sizes.begin() + 1, sizes.end(), sizes.begin());
  return alike ? fmt::format("{}:{}", sizes.front(), sizes.size())
               : fmt::format("{}", fmt::join(sizes, ","));
}

Settings read_settings(const JsonField& result, const Row& row) {
  Settings settings;
  for (const char* key :
       {"test", "transport", "backend", "memory", "level", "type", "channel_policy", "verified"}) {
    if (const JsonField field = result[key]) settings[key] = field.text();
  }
  for (const char* key : {"senders", "outstanding", "fc_window", "channels"}) {
    if (const auto count = result[key].count()) settings[key] = std::to_string(*count);
  }
  for (const char* key : {"size", "working_set"}) {
    if (const auto bytes = result[key].count()) settings[key] = format_size(*bytes);
  }
  for (const char* key : {"split", "fence", "quiet_each", "disable_p2p", "self_sized", "bidir",
                          "multi_pair", "all_pairs", "wait_until", "global"}) {
    if (result[key].is_true()) settings[key] = "";
  }
  if (const auto sizes = result["elements"].counts(); sizes.size() > 1) {
    settings["elements"] = spell_elements(sizes);
  }
  for (const auto& [flag, value] : result["options"].entries()) {
    settings[std::string(kOptionPrefix) + flag] = value;
  }
  normalise_settings(settings, row.ranks);
  return settings;
}

LatencyFigures read_latency(const JsonField& latency) {
  const auto us = [&](const char* key) { return latency[key].number().value_or(0); };
  return {.kind = latency["kind"].text(),
          .samples = latency["samples"].count().value_or(0),
          .mean = us("mean"),
          .min = us("min"),
          .p50 = us("p50"),
          .p90 = us("p90"),
          .p99 = us("p99"),
          .p999 = us("p999"),
          .max = us("max"),
          .percentile_rank = latency["percentile"]["rank"].number(),
          .percentile = latency["percentile"]["value"].number().value_or(0)};
}

void read_figures(const JsonField& result, Row& row) {
  row.rounds = result["rounds"].count().value_or(1);
  row.bandwidth_bytes_per_s = result["bandwidth_bytes_per_s"].number();
  row.messages_per_s = result["messages_per_s"].number();
  row.flop_per_s = result["flop_per_s"].number();
  if (const JsonField latency = result["latency_us"]) row.latency_us = read_latency(latency);

  const JsonField interval = result["interval"];
  const std::optional<double> low = interval["low"].number();
  const std::optional<double> high = interval["high"].number();
  if (low && high && *low <= *high) row.interval = Interval{*low, *high};
  row.interval_metric = interval["metric"].text();

  if (const JsonField across = result["across_ranks"]) {
    row.across_ranks =
        AcrossRanks{across["min"].number().value_or(0), across["mean"].number().value_or(0),
                    across["max"].number().value_or(0), across["slowest_rank"].count(),
                    across["slowest_host"].text()};
  }
  for (const JsonField& value : result["values"].items()) {
    row.greetings.push_back({value["rank"].count().value_or(0), value["from"].count().value_or(0),
                             value["value"].spelling()});
  }
}

Row read_row(const JsonField& result) {
  Row row;
  row.test = result["test"].required().text();
  row.name = result["name"] ? result["name"].text() : row.test;
  row.transport = result["transport"].text();
  row.path = result["path"].text();
  row.size_bytes = result["size"].count();
  row.ranks = result["ranks"].counts();
  row.settings = read_settings(result, row);
  row.status = result["status"].required().text();
  row.reason = result["reason"].text();
  row.limit_missed = result["limit_missed"].text();
  for (const JsonField& note : result["notes"].items()) row.notes.push_back(note.text());
  if (row.is_ok()) read_figures(result, row);
  return row;
}

void read_system(const JsonField& system, Document& document) {
  document.started = system["started"].text();
  document.launch = system["launch"].text();
  const auto add = [&](const JsonField& owner, const std::string& topic, std::string value) {
    document.facts[topic][owner["rank"].count().value_or(0)] = std::move(value);
  };
  for (const JsonField& host : system["hosts"].items()) {
    document.hosts[host["rank"].count().value_or(0)] = host["name"].text();
    if (host["cpu_model"]) add(host, "CPU", host["cpu_model"].text());
    if (host["cpus"]) add(host, "CPUs allowed", spell_ranges(host["cpus"].counts()));
    if (const auto bytes = host["last_cache_bytes"].count()) {
      add(host, "last cache", format_size(*bytes));
    }
    for (const auto& [name, value] : host["libraries"].entries()) {
      add(host, "library " + name, value);
    }
    for (const auto& [name, value] : host["environment"].entries()) add(host, '$' + name, value);
  }
  for (const JsonField& pinned : system["pinning"].items()) {
    add(pinned, "CPUs used", spell_ranges(pinned["cpus"].counts()));
  }
  for (const JsonField& gpu : system["gpus"].items()) {
    add(gpu, "GPU " + gpu["index"].spelling(),
        fmt::format("{}, {}, {}", gpu["name"].text(), gpu["bus_id"].text(), gpu["runtime"].text()));
  }
}

void check_origin(const nlohmann::json& root) {
  const auto foreign = [](std::string_view why) {
    return UsageError(
        fmt::format("is not perftest's results: {}; give a file that --save wrote", why));
  };
  if (!root.contains("schema") || !root["schema"].is_number()) {
    throw foreign("it has no schema number");
  }
  if (root.contains("tool") &&
      (!root["tool"].contains("name") || root["tool"]["name"] != "perftest")) {
    throw foreign("another tool wrote it");
  }
  if (root["schema"] > kNewestSchema) {
    throw UsageError(
        fmt::format("has schema {}, and this release reads schema {}; use a newer perftest",
                    root["schema"].dump(), kNewestSchema));
  }
  if (root["schema"] != kNewestSchema) throw foreign("there is no schema " + root["schema"].dump());
  if (!root.contains("results") || !root["results"].is_array()) {
    throw foreign("it has no list of results");
  }
}

Document read_text(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw UsageError("is empty; give a file that --save wrote");
  if (text[start] != '{' && text[start] != '[') {
    throw UsageError("is not JSON; give a file that --save or --format json wrote");
  }

  Document document;
  // A foreign or newer file is named as that, and not for the first row that does not fit.
  std::string damage;
  const nlohmann::json root = JsonTree::parse(text, [&](const nlohmann::json& result) {
    if (!damage.empty()) return;
    try {
      document.rows.push_back(
          read_row({&result, fmt::format("results[{}]", document.rows.size())}));
    } catch (const UsageError& error) {
      damage = error.what();
    }
  });
  check_origin(root);
  if (!damage.empty()) throw UsageError(damage);

  const JsonField top(&root, "");
  document.version = top["tool"]["version"].text();
  read_system(top["system"], document);
  for (const JsonField& verdict : top["verdicts"].items()) {
    document.findings.push_back(
        {verdict["name"].text(), verdict["size"].count(), verdict["text"].text()});
  }
  return document;
}

}  // namespace

Document parse_document(std::string_view bytes, const std::string& file) {
  try {
    const std::optional<std::string> decoded = decode_utf16(bytes);
    Document document = read_text(decoded ? std::string_view(*decoded) : bytes);
    document.file = printable(file);
    return document;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", printable(file), error.what()));
  }
}

}  // namespace perftest::saved
