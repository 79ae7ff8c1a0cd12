#include "run/pooling.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/path.h"
#include "host/placement.h"
#include "run/figures.h"
#include "run/straggler.h"

namespace perftest::run {
namespace {

void add_notes(Record& sum, const Record& more) {
  for (const std::string& name : more.notes) {
    if (const std::optional<Note> note = find_note(name)) sum.add_note(*note);
  }
}

void add_lanes(std::vector<std::string>& sum, std::span<const std::string> more) {
  for (const std::string& lane : more) {
    if (std::ranges::count(sum, lane) == 0) sum.push_back(lane);
  }
}

void keep_worse(std::optional<Disturbance>& worst, const std::optional<Disturbance>& other) {
  if (other && (!worst || other->share > worst->share)) worst = other;
}

void add_path(Record& sum, const Record& more) {
  if (sum.path.find(more.path) == std::string::npos) {
    sum.path += (sum.path.empty() ? "" : "; ") + more.path;
  }
}

// Adds what `more` says of its path, notes and values, and lists its devices after the others.
void add_findings(Record& sum, const Record& more) {
  add_path(sum, more);
  sum.devices.insert(sum.devices.end(), more.devices.begin(), more.devices.end());
  add_notes(sum, more);
  sum.values.insert(sum.values.end(), more.values.begin(), more.values.end());
}

// Threads that share CPUs wait for each other, which tells nothing of other tasks.
std::optional<Disturbance> worst_disturbance(std::span<const control::Finished> reports,
                                             bool share_cpus) {
  std::optional<Disturbance> worst;
  for (const control::Finished& report : reports) {
    const std::optional<Disturbance>& own = report.measurement.record.disturbance;
    if (own && !(share_cpus && own->cause == Disturbance::kSharedCpu)) keep_worse(worst, own);
  }
  return worst;
}

// Ranks that compute do not wait for each other. If a run is so short that they hardly overlapped,
// they were not measured against each other.
bool hardly_overlapped(const Record& record, std::span<const control::Finished> reports) {
  const Seconds longest = std::ranges::max(reports, {}, &control::Finished::own_time).own_time;
  return reports.size() > 1 && record.gpus.empty() &&
         reports.front().measurement.totals.value().time > 1.2 * longest;
}

const RankTimes& times_in(const Totals& totals, const HostInfo& member) {
  if (totals.rank_times.size() != 1) {
    throw std::runtime_error(fmt::format("rank {} sent no times of its calls", member.rank));
  }
  return totals.rank_times.front();
}

}  // namespace

void set_ranks(Record& record, std::span<const HostInfo> members) {
  record.ranks.clear();
  record.hosts.clear();
  for (const HostInfo& member : members) {
    if (!record.ranks.empty() && record.ranks.back() == member.rank) continue;
    record.ranks.push_back(member.rank);
    record.hosts.push_back(member.name);
  }
}

void keep_only_settings(Record& record) {
  record.path.clear();
  record.cpus.clear();
  record.gpus.clear();
  record.notes.clear();
  record.values.clear();
  record.devices.clear();
  record.disturbance.reset();
}

Measurement pool_members(const Spec& spec, std::span<const control::Finished> reports,
                         std::span<const HostInfo> members) {
  const Measurement& leaders = reports.front().measurement;
  if (leaders.record.test != spec.test->name)
    throw std::runtime_error("the result is of another test");
  Record record = leaders.record;
  Totals totals = leaders.totals.value();
  totals.rank_times.clear();
  keep_only_settings(record);
  record.path = leaders.record.path;
  set_ranks(record, members);
  record.cpus.resize(record.ranks.size());
  const bool lists_ranks =
      spec.test->participants == Participants::all || spec.pairing == Pairing::multi_pair;

  std::vector<std::string> lanes;
  for (std::size_t member = 0; member < reports.size(); ++member) {
    const Record& own = reports[member].measurement.record;
    const std::optional<Totals>& own_totals = reports[member].measurement.totals;
    add_findings(record, own);
    add_lanes(lanes, reports[member].measurement.lanes);
    // Both members of a rank that is paired with itself have read the same counters.
    if (member >= record.ranks.size()) record.devices.resize(leaders.record.devices.size());
    std::vector<unsigned>& cpus = record.cpus[std::min(member, record.cpus.size() - 1)];
    for (const std::vector<unsigned>& used : own.cpus)
      cpus.insert(cpus.end(), used.begin(), used.end());
    cpus = host::distinct(std::move(cpus));
    record.gpus.insert(record.gpus.end(), own.gpus.begin(), own.gpus.end());
    const bool is_timed =
        spec.test->participants == Participants::all || member < (reports.size() + 1) / 2;
    if (is_timed != own_totals.has_value() || is_timed != (reports[member].own_time.count() > 0)) {
      throw std::runtime_error(
          fmt::format("rank {} sent totals that do not fit its part", members[member].rank));
    }
    if (!own_totals) continue;
    if (member > 0) add_traffic(totals, *own_totals);
    if (spec.test->collective) totals.rank_times.push_back(times_in(*own_totals, members[member]));
    if (!lists_ranks) continue;

    // Ranks that take turns on a CPU each have it to themselves for a while, and those rates do not
    // add up.
    Totals alone = *own_totals;
    const bool took_turns = !spec.test->has_transport && own.has_note(Note::oversubscribed);
    alone.time = took_turns ? totals.time : reports[member].own_time;
    totals.per_rank.push_back(
        {members[member].rank, members[member].name, headline_of(spec, alone)});
  }
  if (!spec.test->has_transport && !record.has_note(Note::oversubscribed) &&
      hardly_overlapped(record, reports)) {
    record.add_note(Note::unstable);
  }
  record.disturbance = worst_disturbance(reports, record.has_note(Note::oversubscribed));
  record.status = RowStatus::ok;
  return {std::move(record), std::move(totals), std::move(lanes)};
}

Measurement pool_sequence(std::span<const Measurement> pairs) {
  struct Place {
    std::string host;
    std::set<unsigned> cpus;
  };
  std::map<int, Place> places;
  std::map<int, GpuInfo> gpus;
  for (const Measurement& pair : pairs) {
    const Record& record = pair.record;
    for (std::size_t i = 0; i < record.ranks.size(); ++i) {
      Place& place = places[record.ranks[i]];
      place.host = record.hosts.at(i);
      if (pair.totals) place.cpus.insert(record.cpus.at(i).begin(), record.cpus.at(i).end());
    }
    for (const GpuInfo& gpu : record.gpus) gpus.emplace(gpu.rank, gpu);
  }

  // A failure outranks a skip, and a skip a success.
  Measurement pooled =
      std::ranges::max(pairs, {}, [](const Measurement& pair) { return pair.record.status; });
  Record& record = pooled.record;
  record.ranks.clear();
  record.hosts.clear();
  record.cpus.clear();
  for (const auto& [rank, place] : places) {
    record.ranks.push_back(rank);
    record.hosts.push_back(place.host);
    if (pooled.totals) record.cpus.emplace_back(place.cpus.begin(), place.cpus.end());
  }
  if (!pooled.totals) return pooled;

  for (const Measurement& pair : pairs.subspan(1)) {
    add_findings(record, pair.record);
    keep_worse(record.disturbance, pair.record.disturbance);
    add_lanes(pooled.lanes, pair.lanes);
    add_traffic(*pooled.totals, pair.totals.value());
    pooled.totals->time += pair.totals.value().time;
  }
  add_device_traffic(record.devices, std::exchange(record.devices, {}));
  record.gpus.clear();
  for (const auto& [rank, gpu] : gpus) record.gpus.push_back(gpu);
  std::ranges::sort(record.values, {}, &Greeting::rank);
  pooled.totals->margin.reset();
  record.remove_note(Note::unstable);
  return pooled;
}

void Rounds::add(Measurement round, bool was_started) {
  const bool is_first = headlines_.empty();
  if (round.totals && !is_first && round.record.size != sum_.record.size) {
    round.totals.reset();
    keep_only_settings(round.record);
    mark_not_ok(round.record, RowStatus::failed,
                "it sized itself differently in two rounds; give -s");
  }
  if (!round.totals) {
    if (!is_first && (!was_started || round.record.has_note(Note::interrupted))) return cut_short();
    sum_ = std::move(round);
    has_ended_ = true;
    return;
  }

  // The pace sets the time of a paced round, whatever its latencies.
  const bool is_paced_latency = spec_.is_paced() && metric_of(spec_) == Metric::latency;
  lengths_.push_back({round.totals->iterations, is_paced_latency
                                                    ? Seconds(round.totals->latencies.sum_s)
                                                    : round.totals->time});
  headlines_.push_back(headline_of(spec_, *round.totals));
  if (const Distribution& latencies = round.totals->latencies;
      metric_of(spec_) == Metric::latency && !latencies.values.empty()) {
    p50s_us_.push_back(kMicrosecondsPerSecond * latencies.percentile(0.5).count());
    p99s_us_.push_back(kMicrosecondsPerSecond * latencies.percentile(0.99).count());
  }
  if (const std::optional<Disturbance>& disturbance = round.record.disturbance) {
    lost_time_ += disturbance->share * round.totals->time;
  }
  if (is_first) {
    sum_ = std::move(round);
  } else {
    pool(round);
  }
}

void Rounds::pool(const Measurement& round) {
  Totals& sum = sum_.totals.value();
  const Totals& more = round.totals.value();
  // Rates are means over time, and latencies over iterations.
  const double weight = metric_of(spec_) == Metric::latency
                            ? static_cast<double>(more.iterations) /
                                  static_cast<double>(sum.iterations + more.iterations)
                            : more.time / (sum.time + more.time);
  for (std::size_t i = 0; i < sum.per_rank.size(); ++i) {
    sum.per_rank[i].value += weight * (more.per_rank.at(i).value - sum.per_rank[i].value);
  }
  for (std::size_t i = 0; i < sum.rank_times.size(); ++i) {
    add_times(sum.rank_times[i], more.rank_times.at(i));
  }
  if (sum_.load && round.load) {
    add_traffic(sum_.load->idle, round.load->idle);
    sum_.load->idle.time += round.load->idle.time;
    sum_.load->load_bytes += round.load->load_bytes;
  }
  add_traffic(sum, more);
  add_checked(sum.iterations, more.iterations);
  add_checked(sum.warmup_iterations, more.warmup_iterations);
  sum.time += more.time;
  sum.margin = margin_of_rounds(lengths_);

  add_device_traffic(sum_.record.devices, round.record.devices);
  add_path(sum_.record, round.record);
  add_lanes(sum_.lanes, round.lanes);
  add_notes(sum_.record, round.record);
  keep_worse(sum_.record.disturbance, round.record.disturbance);
  sum_.record.remove_note(Note::unstable);
  if (sum.margin > kUnstableMargin) sum_.record.add_note(Note::unstable);
}

void Rounds::cut_short() {
  if (!std::exchange(has_ended_, true)) sum_.record.add_note(Note::interrupted);
}

Record Rounds::record() const {
  Record record = sum_.record;
  if (repeats_) record.per_round = headlines_;
  if (!sum_.totals) return record;
  set_figures(record, spec_, *sum_.totals);
  if (record.load && sum_.load)
    record.load->figures = load_figures(spec_, *sum_.load, *sum_.totals);
  record.path = spell_path(record, sum_.lanes);
  if (headlines_.size() > 1) add_facts_of_rounds(record);
  if (record.disturbance) record.add_note(Note::disturbed);
  return record;
}

void Rounds::add_facts_of_rounds(Record& record) const {
  record.rounds = headlines_.size();
  record.per_round_p50_us = p50s_us_;
  record.per_round_p99_us = p99s_us_;
  if (record.interval && sum_.has_fresh_workers) record.interval->scope = Interval::kProcesses;
  // The cause is that of the worst round, and the share that of all rounds together.
  if (!record.disturbance) return;
  record.disturbance->share = lost_time_ / sum_.totals.value().time;
  if (record.disturbance->share < Disturbance::kLeastShare) record.disturbance.reset();
}

}  // namespace perftest::run
