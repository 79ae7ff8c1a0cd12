#include "run/pooling.h"

#include <algorithm>
#include <map>
#include <utility>

#include "run/figures.h"
#include "workload/compute/arrays.h"

namespace perftest::run {
namespace {

// Where they ran and what was noted, with each rank once and in order.
Result pool_places(std::span<const Result> parts) {
  Result pooled = parts.front();
  std::map<int, std::set<unsigned>> cpus;
  std::map<int, GpuInfo> gpus;
  pooled.greetings.clear();
  for (const Result& part : parts) {
    for (std::size_t i = 0; i < part.ranks.size(); ++i) {
      std::set<unsigned>& used = cpus[part.ranks[i]];
      if (i < part.cpus.size()) used.insert(part.cpus[i].begin(), part.cpus[i].end());
    }
    for (const GpuInfo& gpu : part.gpus) gpus.emplace(gpu.rank, gpu);
    pooled.notes.insert(part.notes.begin(), part.notes.end());
    pooled.greetings.insert(pooled.greetings.end(), part.greetings.begin(), part.greetings.end());
    if (pooled.path.find(part.path) == std::string::npos) pooled.path += "; " + part.path;
  }
  pooled.ranks.clear();
  pooled.cpus.clear();
  pooled.gpus.clear();
  for (const auto& [rank, used] : cpus) {
    pooled.ranks.push_back(rank);
    pooled.cpus.emplace_back(used.begin(), used.end());
  }
  for (const auto& [rank, gpu] : gpus) pooled.gpus.push_back(gpu);
  std::ranges::sort(pooled.greetings, {}, &Greeting::rank);
  return pooled;
}

std::size_t slowest_of(const AcrossRanks& across, const Spec& spec) {
  const std::vector<double>& figures = across.figures;
  return static_cast<std::size_t>((metric_of(spec) == Metric::latency
                                       ? std::ranges::max_element(figures)
                                       : std::ranges::min_element(figures)) -
                                  figures.begin());
}

}  // namespace

Result pool_ranks(std::span<const Result> shares, const std::vector<HostInfo>& hosts,
                  Seconds time) {
  Result pooled = pool_places(shares);
  const Spec& spec = pooled.spec;
  Figures& figures = pooled.figures.value();
  figures.time = time;
  figures.distribution = {};
  const std::uint64_t bytes = traffic_of(spec).bytes;
  const auto work = static_cast<double>(bytes > 0 ? bytes : traffic_of(spec).flops);
  AcrossRanks across;
  for (const Result& share : shares) {
    const Figures& own = share.figures.value();
    add_checked(figures.bytes, own.iterations, bytes);
    if (spec.test->has_transport) add_checked(figures.messages, own.iterations);
    figures.distribution.pool(own.distribution);
    across.figures.push_back(!spec.test->has_transport
                                 ? work * static_cast<double>(own.iterations) / own.time.count()
                                 : own.latency.mean.count());
    across.hosts.push_back(hosts.at(across.hosts.size()).name);
  }
  across.slowest = slowest_of(across, spec);
  figures.latency = summarise(figures.distribution, spec);
  figures.across_ranks = std::move(across);
  return pooled;
}

Result pool_pairs(std::span<const Result> pairs) {
  Result pooled = pool_places(pairs);
  for (const RowStatus status : {RowStatus::failed, RowStatus::skipped}) {
    const auto bad = std::ranges::find(pairs, status, &Result::status);
    if (bad == pairs.end()) continue;
    Result verdict{bad->spec, status, bad->reason};
    verdict.ranks = pooled.ranks;
    if (pooled.notes.contains(Note::interrupted)) verdict.notes = {Note::interrupted};
    return verdict;
  }

  Figures& figures = pooled.figures.value();
  const bool at_once = pooled.spec.pairing == Pairing::multi_pair;
  for (const Result& pair : pairs.subspan(1)) {
    add_totals(figures, pair.figures.value());
    if (!at_once) figures.time += pair.figures.value().time;
  }
  if (pairs.size() > 1) figures.latency = summarise(figures.distribution, pooled.spec);
  if (!at_once && pairs.size() > 1) figures.margin.reset();
  if (!at_once || !pairs.front().notes.contains(Note::unstable)) pooled.notes.erase(Note::unstable);
  return pooled;
}

void Rounds::add(Result round) {
  const bool first = added_++ == 0;
  if (round.status == RowStatus::ok && !first && round.spec.size_bytes != sum_.spec.size_bytes) {
    round = {round.spec, RowStatus::failed, "it sized itself differently in two rounds; give -s"};
  }
  if (round.status != RowStatus::ok) {
    // Earlier rounds outlast an interrupt, but not a failure.
    if (!first && round.notes.contains(Note::interrupted)) {
      sum_.notes.insert(Note::interrupted);
    } else {
      sum_ = std::move(round);
    }
    return;
  }

  const Figures& more = round.figures.value();
  segments_.push_back({more.iterations, more.time});
  if (first) {
    sum_ = std::move(round);
    return;
  }
  Figures& figures = sum_.figures.value();
  if (figures.across_ranks && more.across_ranks) {
    // Rates are means over time, and latencies over iterations.
    const double weight = !sum_.spec.test->has_transport
                              ? more.time / (figures.time + more.time)
                              : static_cast<double>(more.iterations) /
                                    static_cast<double>(figures.iterations + more.iterations);
    AcrossRanks& across = *figures.across_ranks;
    for (std::size_t rank = 0; rank < across.figures.size(); ++rank) {
      across.figures[rank] += weight * (more.across_ranks->figures.at(rank) - across.figures[rank]);
    }
    across.slowest = slowest_of(across, sum_.spec);
  }
  add_totals(figures, more);
  add_checked(figures.iterations, more.iterations);
  add_checked(figures.warmup_iterations, more.warmup_iterations);
  figures.time += more.time;
  sum_.notes.insert(round.notes.begin(), round.notes.end());
}

Result Rounds::finish() {
  if (sum_.figures && segments_.size() > 1) {
    Figures& figures = *sum_.figures;
    sum_.rounds = static_cast<std::uint32_t>(segments_.size());
    figures.latency = summarise(figures.distribution, sum_.spec);
    figures.margin = margin_of(segments_);
    sum_.notes.erase(Note::unstable);
    if (figures.margin > kUnstableMargin) sum_.notes.insert(Note::unstable);
  }
  if (sum_.figures) sum_.figures->distribution = {};
  return std::move(sum_);
}

}  // namespace perftest::run
