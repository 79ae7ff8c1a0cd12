// The JSON document of --format json and --save.
#include <algorithm>
#include <set>

#include "config.h"
#include "core/text.h"
#include "output/printer.h"
#include "output/record.h"

namespace perftest::output {
namespace {

constexpr int kSchema = 1;

Json describe(const HostInfo& host) {
  return {{"rank", host.rank},
          {"name", host.name},
          {"cpu_model", host.cpu_model},
          {"cpus", host.cpus},
          {"last_cache_bytes", host.last_cache_bytes},
          {"libraries", host.libraries},
          {"environment", host.environment}};
}

// For each rank, every CPU that one of its senders was pinned to.
Json pinning_of(std::span<const Result> rows) {
  std::map<int, std::set<unsigned>> used;
  for (const Result& row : rows) {
    for (std::size_t i = 0; i < row.cpus.size(); ++i) {
      used[row.ranks.at(i)].insert(row.cpus[i].begin(), row.cpus[i].end());
    }
  }
  Json pinning = Json::array();
  for (const auto& [rank, cpus] : used) pinning.push_back({{"rank", rank}, {"cpus", cpus}});
  return pinning;
}

// Each GPU that a rank used, once.
Json gpus_of(std::span<const Result> rows) {
  Json gpus = Json::array();
  for (const Result& row : rows) {
    for (const GpuInfo& gpu : row.gpus) {
      const Json entry{{"rank", gpu.rank},
                       {"index", gpu.index},
                       {"name", gpu.name},
                       {"bus_id", gpu.bus_id},
                       {"runtime", gpu.runtime}};
      if (std::find(gpus.begin(), gpus.end(), entry) == gpus.end()) gpus.push_back(entry);
    }
  }
  return gpus;
}

// Adds the last key as text, record by record: as one tree they would take ten times the memory.
std::string with_results(std::string text, std::span<const Result> rows) {
  text.erase(text.rfind("\n}"));
  text += ",\n  \"results\": [";
  for (const Result& row : rows) {
    if (&row != rows.data()) text += ',';
    const std::string record = to_text(record_of(row));
    for (const std::string_view line : split(record, '\n')) {
      if (!line.empty()) text.append("\n    ").append(line);
    }
  }
  return text += "\n  ]\n}\n";
}

class JsonPrinter final : public Printer {
 public:
  std::string end(const System& system, std::span<const Result> rows) override {
    Json hosts = Json::array();
    for (const HostInfo& host : system.hosts) hosts.push_back(describe(host));
    Json document{{"schema", kSchema},
                  {"tool", {{"name", "perftest"}, {"version", PACKAGE_VERSION}}},
                  {"system", {{"started", system.started}, {"hosts", std::move(hosts)}}}};
    if (!system.launch.empty()) {
      document["system"]["launch"] = system.launch;
      document["system"]["pinning"] = pinning_of(rows);
    }
    if (Json gpus = gpus_of(rows); !gpus.empty()) document["system"]["gpus"] = std::move(gpus);
    for (const Verdict& verdict : system.verdicts) {
      document["verdicts"].push_back({{"name", verdict.name},
                                      {"size", verdict.size_bytes},
                                      {"kind", verdict.is_rank ? "rank" : "link"},
                                      {"ranks", verdict.ranks},
                                      {"ratio", verdict.ratio},
                                      {"text", verdict.text}});
    }
    return with_results(to_text(document), rows);
  }
};

}  // namespace

std::unique_ptr<Printer> make_json_printer() { return std::make_unique<JsonPrinter>(); }

}  // namespace perftest::output
