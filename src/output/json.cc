#include "output/json.h"

#include <utility>
#include <vector>

#include "config.h"
#include "core/record_json.h"
#include "core/text.h"

namespace perftest::output {
namespace {

Json device_as_json(const NetworkDevice& device) {
  Json object{{"name", device.name}, {"kind", device.kind}};
  if (!device.state.empty()) object["state"] = device.state;
  if (!device.link_layer.empty()) object["link_layer"] = device.link_layer;
  if (device.rate_bytes_per_s) object["rate_bytes_per_s"] = *device.rate_bytes_per_s;
  if (device.mtu) object["mtu"] = *device.mtu;
  if (!device.firmware.empty()) object["firmware"] = device.firmware;
  if (device.numa_node) object["numa_node"] = *device.numa_node;
  return object;
}

Json host_as_json(const HostInfo& host) {
  Json object{{"rank", host.rank},
              {"name", host.name},
              {"cpu_model", host.cpu_model},
              {"cpus", host.cpus},
              {"last_cache_bytes", host.last_cache_bytes},
              {"libraries", host.libraries},
              {"environment", host.environment}};
  if (host.is_virtual) object["virtual"] = true;
  if (host.cpu_count > 0) object["cpu_count"] = host.cpu_count;
  if (host.memory_bytes > 0) object["memory_bytes"] = host.memory_bytes;
  if (!host.gpus.empty()) object["gpus"] = host.gpus;
  for (const NetworkDevice& device : host.devices)
    object["devices"].push_back(device_as_json(device));
  return object;
}

Json system_as_json(const System& system, const HardwareUse& used) {
  Json object{{"started", system.started}, {"hosts", Json::array()}};
  for (const HostInfo& host : system.hosts) object["hosts"].push_back(host_as_json(host));
  if (!system.launch.empty()) {
    object["launch"] = system.launch;
    object["pinning"] = Json::array();
  }
  for (const auto& [rank, cpus] : used.cpus) {
    object["pinning"].push_back({{"rank", rank}, {"cpus", cpus}});
  }
  for (const GpuInfo& gpu : used.gpus) {
    object["gpus"].push_back({{"rank", gpu.rank},
                              {"index", gpu.index},
                              {"name", gpu.name},
                              {"bus_id", gpu.bus_id},
                              {"runtime", gpu.runtime}});
  }
  return object;
}

Json ab_as_json(const AbRun& ab) {
  Json object{{"commands", ab.commands},
              {"tolerance", ab.criteria.tolerance},
              {"gate", name_of(ab.criteria.gate)},
              {"hosts_of_b", Json::array()}};
  for (const HostInfo& host : ab.hosts_of_b) object["hosts_of_b"].push_back(host_as_json(host));
  return object;
}

Json cluster_host_as_json(const ClusterHost& host) {
  Json object{{"name", host.name}, {"ranks", host.ranks}, {"cards", Json::array()}};
  for (const Card& card : host.cards) {
    object["cards"].push_back({{"name", card.name}, {"rank", card.rank}});
  }
  if (!host.loss.empty()) object["loss"] = host.loss;
  return object;
}

// Keeps the results as text: as one tree they would take ten times the memory.
class JsonPrinter final : public Printer {
 public:
  explicit JsonPrinter(std::string version) : version_(std::move(version)) {}

  std::string row(const RowResults& results) override {
    for (const Record& record : results.records) {
      used_.add(record);
      const std::string object = to_indented_text(to_json(record));
      std::string indented = results_.empty() ? "" : ",";
      indented.reserve(2 * object.size());
      for (const std::string_view line : split(object, '\n')) {
        if (!line.empty()) indented.append("\n    ").append(line);
      }
      indented.shrink_to_fit();
      results_bytes_ += indented.size();
      results_.push_back(std::move(indented));
    }
    return {};
  }

  std::string end(const System& system) override {
    std::string text = json_opening(version_, system, used_);
    text.reserve(text.size() + results_bytes_ + kJsonClosing.size());
    for (const std::string& result : results_) text += result;
    text += kJsonClosing;
    return text;
  }

 private:
  std::string version_;
  HardwareUse used_;
  std::vector<std::string> results_;
  std::size_t results_bytes_ = 0;
};

}  // namespace

Json verdict_as_json(const Verdict& verdict) {
  Json object{{"name", verdict.name},   {"size", verdict.size_bytes}, {"kind", verdict.kind},
              {"ranks", verdict.ranks}, {"ratio", verdict.ratio},     {"text", verdict.text}};
  if (verdict.problem.empty()) return object;
  object["hosts"] = verdict.hosts;
  if (!verdict.device.empty()) object["device"] = verdict.device;
  object["problem"] = verdict.problem;
  object["confirmed"] = verdict.is_confirmed;
  return object;
}

Json acceptance_as_json(const Acceptance& acceptance) {
  const Conclusion& conclusion = acceptance.conclusion;
  Json object{{"result", name_of(conclusion.result)}, {"exclude", conclusion.exclude},
              {"warnings", conclusion.warnings},      {"reasons", conclusion.reasons},
              {"finished", acceptance.is_finished},   {"sampled", acceptance.is_sampled},
              {"tolerance", acceptance.tolerance}};
  if (acceptance.expected_bytes_per_s) {
    object["expected_bytes_per_s"] = *acceptance.expected_bytes_per_s;
  }
  if (!acceptance.tests_gpus) object["cpus_only"] = true;
  object["rails"] = acceptance.cluster.rails;
  object["hosts"] = Json::array();
  for (const ClusterHost& host : acceptance.cluster.hosts) {
    object["hosts"].push_back(cluster_host_as_json(host));
  }
  return object;
}

std::string own_version() { return PACKAGE_VERSION; }

std::string json_opening(const std::string& version, const System& system,
                         const HardwareUse& used) {
  Json document{{"schema", kSchema},
                {"tool", {{"name", "perftest"}, {"version", version}}},
                {"system", system_as_json(system, used)}};
  if (system.ab) document["ab"] = ab_as_json(*system.ab);
  if (system.acceptance) {
    document["acceptance"] = acceptance_as_json(*system.acceptance);
    document["verdicts"] = Json::array();
  }
  for (const Verdict& verdict : system.verdicts) {
    document["verdicts"].push_back(verdict_as_json(verdict));
  }
  std::string text = to_indented_text(document);
  text.erase(text.rfind("\n}"));
  return text + ",\n  \"results\": [";
}

std::unique_ptr<Printer> make_json_printer(std::string version) {
  return std::make_unique<JsonPrinter>(std::move(version));
}

}  // namespace perftest::output
