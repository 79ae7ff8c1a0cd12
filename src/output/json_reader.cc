#include "output/json_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "core/errors.h"
#include "core/fields.h"
#include "core/input.h"
#include "core/json_value.h"
#include "core/metric.h"
#include "core/record_json.h"
#include "core/text.h"
#include "core/units.h"
#include "output/json.h"

namespace perftest::output {
namespace {

// All pairs of 1,024 ranks take about 1.3 GiB for each size.
constexpr std::uint64_t kMaxDocumentBytes = 4 * kGiB;

// Parses JSON to a bounded depth, and hands over each result as it ends. All pairs of 1,024 ranks
// are a million results, which as one tree would take several times the file's size.
class ResultStreamer final : public nlohmann::json_sax<nlohmann::json> {
 public:
  using Tree = nlohmann::json;
  using Taker = std::function<void(const Tree& result)>;

  static constexpr std::size_t kMaxDepth = 32;

  // Each entry of the top-level `results` goes to `take`, and is not in the tree that is returned.
  // Throws UsageError.
  static Tree parse(std::string_view text, const Taker& take) {
    Tree root;
    ResultStreamer tree(text, take, root);
    Tree::sax_parse(text.begin(), text.end(), &tree);
    return root;
  }

  bool null() override { return leaf(nullptr); }
  bool boolean(bool value) override { return leaf(value); }
  bool number_integer(number_integer_t value) override { return leaf(value); }
  bool number_unsigned(number_unsigned_t value) override { return leaf(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return leaf(value); }
  bool string(string_t& value) override { return leaf(value); }
  bool binary(binary_t& /*value*/) override { return leaf(nullptr); }
  bool start_object(std::size_t /*size*/) override { return open(Tree::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Tree::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    key_ = name;
    if (open_.size() == 1) in_results_ = name == "results";
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Tree::exception& /*error*/) override {
    if (position > text_.size()) {
      throw UsageError("is truncated: the JSON stops short of its end; copy or save it again");
    }
    const std::string_view before = text_.substr(0, std::max<std::size_t>(position, 1) - 1);
    throw UsageError(fmt::format("is not valid JSON at line {}; give a file that --save wrote",
                                 std::count(before.begin(), before.end(), '\n') + 1));
  }

 private:
  ResultStreamer(std::string_view text, const Taker& take, Tree& root)
      : text_(text), take_(take), root_(root) {}

  Tree& place(Tree value) {
    if (open_.empty()) return root_ = std::move(value);
    Tree& parent = *open_.back();
    if (parent.is_object()) return parent[key_] = std::move(value);
    parent.push_back(std::move(value));
    return parent.back();
  }

  bool leaf(Tree value) {
    place(std::move(value));
    return value_ended();
  }

  bool open(Tree container) {
    if (open_.size() == kMaxDepth) {
      throw UsageError(
          fmt::format("is not perftest's JSON: it nests more than {} deep", kMaxDepth));
    }
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return value_ended();
  }

  bool value_ended() {
    if (in_results_ && open_.size() == 2 && open_.back()->is_array()) {
      take_(open_.back()->back());
      open_.back()->clear();
    }
    return true;
  }

  std::string_view text_;
  const Taker& take_;
  Tree& root_;
  std::vector<Tree*> open_;
  std::string key_;
  bool in_results_ = false;
};

// A result that is not ok has no figures, whatever a file says. A planned one keeps its counts.
void drop_measurements(Record& record) {
  const std::optional<std::uint64_t> warmup_iterations = record.warmup_iterations;
  const std::optional<std::uint64_t> iterations = record.iterations;
  const std::optional<double> duration_s = record.duration_s;
  clear_figures(record);
  if (record.status != RowStatus::planned) return;
  record.warmup_iterations = warmup_iterations;
  record.iterations = iterations;
  record.duration_s = duration_s;
}

NetworkDevice read_device(const JsonValue& entry) {
  NetworkDevice device{.name = entry["name"].text(),
                       .kind = entry["kind"].text(),
                       .state = entry["state"].text(),
                       .link_layer = entry["link_layer"].text(),
                       .rate_bytes_per_s = entry["rate_bytes_per_s"].count(),
                       .firmware = entry["firmware"].text()};
  if (const JsonValue mtu = entry["mtu"]) device.mtu = mtu.count_as<std::uint32_t>();
  if (const JsonValue node = entry["numa_node"]) device.numa_node = node.count_as<int>();
  return device;
}

std::vector<HostInfo> read_hosts(const JsonValue& list) {
  std::vector<HostInfo> hosts;
  for (const JsonValue& entry : list.items()) {
    HostInfo& host = hosts.emplace_back();
    host.is_virtual = entry["virtual"].is_true();
    host.rank = entry["rank"].count_as<int>();
    host.name = entry["name"].text();
    host.cpu_model = entry["cpu_model"].text();
    host.cpus = entry["cpus"].counts<unsigned>();
    host.last_cache_bytes = entry["last_cache_bytes"].count().value_or(0);
    host.cpu_count = entry["cpu_count"].count_as<std::uint32_t>();
    host.memory_bytes = entry["memory_bytes"].count().value_or(0);
    host.gpus = entry["gpus"].texts();
    host.libraries = entry["libraries"].entries();
    host.environment = entry["environment"].entries();
    for (const JsonValue& device : entry["devices"].items())
      host.devices.push_back(read_device(device));
  }
  return hosts;
}

double read_tolerance(const JsonValue& entry) {
  const double tolerance = entry.number().value_or(-1);
  if (tolerance < 0 || tolerance >= 1) entry.reject("a fraction below 1");
  return tolerance;
}

ClusterHost read_cluster_host(const JsonValue& entry, std::size_t rails) {
  ClusterHost host{entry["name"].text(), entry["ranks"].counts<int>(), {}, entry["loss"].text()};
  if (host.ranks.empty()) entry["ranks"].reject("a list of one rank or more");
  for (const JsonValue& card : entry["cards"].items()) {
    host.cards.push_back({card["name"].text(), card["rank"].count_as<int>()});
  }
  if (host.cards.size() != rails) entry["cards"].reject("a list with a card for each rail");
  return host;
}

Acceptance read_acceptance(const JsonValue& entry) {
  Acceptance acceptance{.expected_bytes_per_s = entry["expected_bytes_per_s"].number(),
                        .tolerance = read_tolerance(entry["tolerance"]),
                        .tests_gpus = !entry["cpus_only"].is_true(),
                        .is_sampled = entry["sampled"].is_true(),
                        .is_finished = entry["finished"].is_true()};
  if (!is_plausible(acceptance.expected_bytes_per_s.value_or(1))) {
    entry["expected_bytes_per_s"].reject("above 0");
  }
  Cluster& cluster = acceptance.cluster;
  cluster.rails = entry["rails"].texts();
  for (const JsonValue& host : entry["hosts"].items()) {
    cluster.hosts.push_back(read_cluster_host(host, cluster.rails.size()));
  }
  return acceptance;
}

Verdict read_verdict(const JsonValue& entry) {
  return {.name = entry["name"].text(),
          .size_bytes = entry["size"].count().value_or(0),
          .kind = entry["kind"] ? entry["kind"].text() : std::string(Verdict::kLink),
          .ranks = entry["ranks"].counts<int>(),
          .ratio = entry["ratio"].number().value_or(0),
          .text = entry["text"].text(),
          .hosts = entry["hosts"].texts(),
          .device = entry["device"].text(),
          .problem = entry["problem"].text(),
          .is_confirmed = entry["confirmed"].is_true()};
}

AbRun read_ab(const JsonValue& entry) {
  const std::vector<JsonValue> commands = entry["commands"].items();
  if (commands.size() != 2) entry["commands"].reject("a list of two");
  const double tolerance = read_tolerance(entry["tolerance"]);
  const auto* const gate = std::ranges::find(kGateNames, entry["gate"].text());
  if (gate == kGateNames.end()) entry["gate"].reject("mean, p50 or p99");
  return {{commands[0].text(), commands[1].text()},
          {tolerance, static_cast<Gate>(gate - kGateNames.begin())},
          read_hosts(entry["hosts_of_b"])};
}

void read_system(const JsonValue& system, Document& document) {
  document.system.started = system["started"].text();
  document.system.launch = system["launch"].text();
  document.system.hosts = read_hosts(system["hosts"]);
  for (const JsonValue& pinned : system["pinning"].items()) {
    const std::vector<unsigned> cpus = pinned["cpus"].counts<unsigned>();
    document.used.cpus[pinned["rank"].count_as<int>()].insert(cpus.begin(), cpus.end());
  }
  for (const JsonValue& gpu : system["gpus"].items()) {
    document.used.gpus.push_back({gpu["rank"].count_as<int>(), gpu["index"].count_as<int>(),
                                  gpu["name"].text(), gpu["bus_id"].text(), gpu["runtime"].text()});
  }
}

// A result lists only the indices of its GPUs, in the order of those of its ranks that used one.
// The rest comes from `system`.
void describe_gpus(Document& document) {
  std::map<std::pair<int, int>, const GpuInfo*> known;
  for (const GpuInfo& gpu : document.used.gpus) known[{gpu.rank, gpu.index}] = &gpu;
  for (Record& record : document.records) {
    auto gpu = record.gpus.begin();
    for (const int rank : record.ranks) {
      if (gpu == record.gpus.end()) break;
      const auto found = known.find({rank, gpu->index});
      if (found != known.end()) *gpu++ = *found->second;
    }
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
  if (root["schema"] > kSchema) {
    throw UsageError(
        fmt::format("has schema {}, and this release reads schema {}; use a newer perftest",
                    root["schema"].dump(), kSchema));
  }
  if (root["schema"] != kSchema) throw foreign("there is no schema " + root["schema"].dump());
  if (!root.contains("results") || !root["results"].is_array()) {
    throw foreign("it has no list of results");
  }
}

// A launcher may print before or after the results, or put a rank's number before each line.
void refuse_results_among_other_text(std::string_view text) {
  const bool has_results = text.find("\"perftest\"") != std::string_view::npos &&
                           text.find("\"schema\"") != std::string_view::npos;
  if (!has_results) return;
  const std::string_view inside = text.substr(text.find_first_not_of(" \t\r\n"));
  const std::size_t end = inside.find("\n}");
  const bool has_more = end != std::string_view::npos &&
                        inside.find_first_not_of(" \t\r\n", end + 2) != std::string_view::npos;
  if ((inside.starts_with('{') && !has_more) || nlohmann::json::accept(text)) return;
  throw UsageError(
      "has other text around its results, such as a launcher's banner or a second run; remove "
      "that text, or write the file with --save, which keeps it apart from standard output");
}

Document read_text(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw UsageError("is empty; give a file that --save wrote");
  refuse_results_among_other_text(text);
  if (text[start] != '{' && text[start] != '[') {
    throw UsageError("is not JSON; give a file that --save or --format json wrote");
  }

  Document document;
  // A foreign or newer file is named as that, and not for the first row that does not fit.
  std::string damage;
  const nlohmann::json root = ResultStreamer::parse(text, [&](const nlohmann::json& result) {
    if (!damage.empty()) return;
    try {
      Record record = record_from_json(result, fmt::format("results[{}]", document.records.size()));
      if (!record.is_ok()) drop_measurements(record);
      document.records.push_back(std::move(record));
    } catch (const UsageError& error) {
      damage = error.what();
    }
  });
  check_origin(root);
  if (!damage.empty()) throw UsageError(damage);

  const JsonValue top(&root, "");
  document.version = top["tool"]["version"].text();
  read_system(top["system"], document);
  if (const JsonValue ab = top["ab"]) document.system.ab = read_ab(ab);
  if (const JsonValue entry = top["acceptance"])
    document.system.acceptance = read_acceptance(entry);
  for (const JsonValue& verdict : top["verdicts"].items()) {
    document.system.verdicts.push_back(read_verdict(verdict));
  }
  describe_gpus(document);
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

Document load_document(const std::string& path) {
  const bool is_standard_input = path == "-";
  const std::string name = is_standard_input ? "standard input" : path;
  const auto is_enough = [&](std::string_view so_far) {
    if (so_far.size() > kMaxDocumentBytes) {
      throw UsageError(name + ": is larger than " + format_size(kMaxDocumentBytes) +
                       "; save fewer rows in each file");
    }
    return so_far.find('{') == std::string_view::npos;  // the rest cannot make it a document
  };
  return parse_document(
      is_standard_input ? read_standard_input(is_enough) : read_input(path, path, is_enough), name);
}

}  // namespace perftest::output
