#include "app/accept_stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <set>
#include <utility>

#include "analysis/accept/exclusion.h"
#include "run/schedule.h"

namespace perftest::app {
namespace {

constexpr std::array<std::string_view, 5> kStageTitles{"inventory", "each node", "every pair",
                                                       "all at once", "confirmation"};

// The rest of the budget is for the last two stages.
constexpr double kBudgetShareOfLinks = 0.7;
// Whatever the budget: so many sets of pairs, which give each card three partners or more, and so
// many retakes.
constexpr std::size_t kFewestSets = 4;
constexpr std::size_t kRetakesBeyondBudget = 100;
// The links between 1,024 hosts on one rail. More would make a file too large to be read.
constexpr std::size_t kMostLinks = 1024 * 1023 / 2;

// For the time left, until the run has shown better.
constexpr Seconds kGuessedRow{1.5};

// A card that has failed with so many working partners is left to the confirmation, since each
// failure holds all pairs of its set up for a timeout.
constexpr int kFailuresOfADeadCard = 2;

// A link that loses packets may take longer than the timeout over one of the suite's messages.
constexpr std::uint64_t kMessageBytesOfLossyLinks = 64 * kKiB;

using HostPair = std::pair<std::size_t, std::size_t>;

// The pairs whose result is ok.
struct WorkingPairs {
  std::vector<HostPair> sound;
  std::vector<HostPair> losing_packets;
};

// What the third stage knows of a card.
struct CardHistory {
  bool has_worked = false;
  std::vector<std::size_t> failed_with{};  // hosts
};

// Steps through all sets in an order in which the first few are spread over the cluster.
std::size_t stride_among(std::size_t sets) {
  constexpr double kGoldenSection = 0.618;
  auto stride = static_cast<std::size_t>(kGoldenSection * static_cast<double>(sets));
  while (std::gcd(stride, sets) != 1) ++stride;
  return stride;
}

class AcceptStages {
 public:
  AcceptStages(AcceptRunner& runner, analysis::ClusterJudge& judge, Acceptance& acceptance,
               const AcceptLimits& limits)
      : runner_(runner),
        judge_(judge),
        acceptance_(acceptance),
        hosts_(acceptance.cluster.hosts),
        rails_(acceptance.cluster.rails),
        limits_(limits),
        cards_(rails_.size(), std::vector<CardHistory>(hosts_.size())),
        sets_(hosts_.size() < 2 ? 0 : static_cast<std::size_t>(run::meeting_count(host_count()))) {}

  void run() {
    note_losses();
    show(1, 0, 0);
    measure_nodes();
    measure_links();
    measure_all_at_once();
    confirm();
    // Too few hosts were free of suspicion, and some may have been cleared since.
    if (judge_.all_at_once().empty()) measure_all_at_once();
    acceptance_.is_finished = !runner_.must_stop();
  }

 private:
  int host_count() const { return static_cast<int>(hosts_.size()); }
  bool is_present(std::size_t host) const { return hosts_[host].loss.empty(); }

  // Ranks leave when the job is ended, which says nothing against their hosts.
  void note_losses() {
    if (runner_.must_stop()) return;
    for (ClusterHost& host : hosts_) {
      for (const int rank : host.ranks) {
        const std::string loss = host.loss.empty() ? runner_.loss_of(rank) : "";
        if (!loss.empty()) host.loss = fmt::format("rank {} was lost: {}", rank, loss);
      }
    }
  }

  std::vector<Record> measure(const AcceptStep& step) {
    if (step.groups.empty() || runner_.must_stop()) return {};
    std::vector<Record> records = runner_.measure(step);
    // A row that was cut short may have failed for that.
    if (runner_.must_stop()) return {};
    note_losses();
    for (Record& record : records) {
      record.stage = step.stage;
      if (step.rails.size() == 1 && step.row != accept_row::kCollective)
        record.rail = rails_[step.rails[0]];
      if (!step.gpu_backend.empty()) record.gpu_index = step.gpu_index;
    }
    return records;
  }

  void keep(const Record& record) {
    judge_.add(record);
    runner_.keep(record);
  }

  std::vector<Record> measure_and_keep(const AcceptStep& step) {
    std::vector<Record> records = measure(step);
    for (const Record& record : records) keep(record);
    return records;
  }

  Seconds time_of_a_set() const {
    return done_sets_ == 0 ? 2 * kGuessedRow * static_cast<double>(rails_.size())
                           : time_of_sets_ / static_cast<double>(done_sets_);
  }

  Seconds budget_left_for_links() const {
    return kBudgetShareOfLinks * limits_.budget - runner_.elapsed();
  }

  void show(int stage, std::size_t done, std::size_t total) {
    if (runner_.must_stop()) return;
    Seconds left = kGuessedRow * static_cast<double>(stage == 3 ? 0 : total - done);
    if (stage <= 3) {
      const std::size_t owed = std::min(sets_, kFewestSets) - std::min(done_sets_, kFewestSets);
      left += std::max(std::min(time_of_a_set() * static_cast<double>(sets_ - done_sets_),
                                budget_left_for_links()),
                       time_of_a_set() * static_cast<double>(owed));
      left += kGuessedRow * static_cast<double>(rails_.size() + 1);
    }
    runner_.show({stage, kStageTitles.at(static_cast<std::size_t>(stage - 1)), done, total, left});
  }

  void measure_nodes() {
    for (std::size_t done = 0;
         const std::string_view row : {accept_row::kMemory, accept_row::kArithmetic}) {
      show(2, done++, 2);
      AcceptStep step{accept_stage::kNodes, row};
      for (const ClusterHost& host : hosts_) {
        if (host.loss.empty()) step.groups.push_back(host.ranks);
      }
      measure_and_keep(step);
    }
    if (!acceptance_.tests_gpus) return;
    for (const std::string& backend : limits_.gpu_backends) measure_gpus(backend);
  }

  // A rank may see all GPUs of its host, or only its own. So the ranks of a host take turns, for as
  // long as each finds a GPU that no earlier one has.
  void measure_gpus(const std::string& backend) {
    std::vector<std::set<std::string>> found(hosts_.size());  // by PCI address
    for (std::size_t place = 0;; ++place) {
      std::uint64_t index = 0;
      while (measure_gpu(backend, place, index, found)) ++index;
      if (index == 0) return;
    }
  }

  // The GPU of that index, of each host's rank at that place. False if the ranks have no more.
  bool measure_gpu(const std::string& backend, std::size_t place, std::uint64_t index,
                   std::vector<std::set<std::string>>& found) {
    AcceptStep step{.stage = accept_stage::kNodes,
                    .row = accept_row::kMemory,
                    .gpu_backend = backend,
                    .gpu_index = index};
    std::vector<std::size_t> hosts;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      if (!is_present(host) || place >= hosts_[host].ranks.size()) continue;
      hosts.push_back(host);
      step.groups.push_back({hosts_[host].ranks[place]});
    }
    const std::vector<Record> records = measure(step);
    step.row = accept_row::kArithmetic;
    step.groups.clear();
    for (std::size_t i = 0; i < records.size(); ++i) {
      const Record& record = records[i];
      if (!record.is_ok() || !found[hosts[i]].insert(record.gpus.at(0).bus_id).second) continue;
      keep(record);
      step.groups.push_back(record.ranks);
    }
    // Where no GPU is new, a later rank's failure is a known one. A skip is of a GPU that is not
    // there, or that the job cannot use, which the judge tells by the host's count.
    const bool is_any_new = !step.groups.empty();
    bool may_have_more = is_any_new;
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (records[i].status != RowStatus::failed || (place > 0 && !is_any_new)) continue;
      keep(records[i]);
      may_have_more |= index + 1 < installed_gpus(hosts[i]);
    }
    measure_and_keep(step);
    return may_have_more;
  }

  std::size_t installed_gpus(std::size_t host) const {
    return judge_.system()
        .hosts.at(static_cast<std::size_t>(hosts_[host].ranks.front()))
        .gpus.size();
  }

  void measure_links() {
    const std::size_t stride = stride_among(std::max<std::size_t>(sets_, 1));
    const std::size_t links_of_a_set = hosts_.size() / 2 * rails_.size();
    for (; done_sets_ < sets_ && !runner_.must_stop(); ++done_sets_) {
      const bool is_out_of_room = budget_left_for_links() < time_of_a_set() ||
                                  (done_sets_ + 1) * links_of_a_set > kMostLinks;
      acceptance_.is_sampled = done_sets_ >= kFewestSets && is_out_of_room;
      if (acceptance_.is_sampled) return;
      show(3, done_sets_, sets_);
      const Seconds start = runner_.elapsed();
      const run::PairSet set =
          run::meetings(host_count(), static_cast<int>(done_sets_ * stride % sets_));
      for (std::size_t rail = 0; rail < rails_.size(); ++rail) measure_set(set, rail);
      time_of_sets_ += runner_.elapsed() - start;
    }
  }

  bool seems_dead(std::size_t rail, std::size_t host) const {
    const std::vector<CardHistory>& cards = cards_[rail];
    return !cards[host].has_worked &&
           std::ranges::count_if(cards[host].failed_with, [&](std::size_t other) {
             return cards[other].has_worked;
           }) >= kFailuresOfADeadCard;
  }

  bool has_any_card_worked(std::size_t rail) const {
    return std::ranges::any_of(cards_[rail], &CardHistory::has_worked);
  }

  // The latency comes first, and shows whether the two can reach each other.
  void measure_set(const run::PairSet& set, std::size_t rail) {
    if (done_sets_ >= kFewestSets && !has_any_card_worked(rail)) return;
    std::vector<HostPair> pairs;
    for (const run::Pair& pair : set) {
      const HostPair hosts(pair.initiator, pair.target);
      if (!seems_dead(rail, hosts.first) && !seems_dead(rail, hosts.second)) pairs.push_back(hosts);
    }
    AcceptStep step{.stage = accept_stage::kLinks, .row = accept_row::kLatency, .rails = {rail}};
    const WorkingPairs reached = measure_pairs(step, std::move(pairs));
    step.row = accept_row::kBandwidth;
    measure_both_ways(step, reached.sound);
    step.size_bytes = kMessageBytesOfLossyLinks;
    measure_both_ways(step, reached.losing_packets);
  }

  void measure_both_ways(const AcceptStep& step, std::vector<HostPair> pairs) {
    WorkingPairs working = measure_pairs(step, std::move(pairs));
    std::vector<HostPair>& reversed = working.sound;
    reversed.insert(reversed.end(), working.losing_packets.begin(), working.losing_packets.end());
    for (auto& [from, to] : reversed) {
      std::vector<CardHistory>& cards = cards_[step.rails.front()];
      cards[from].has_worked = cards[to].has_worked = true;
      std::swap(from, to);
    }
    measure_pairs(step, std::move(reversed));
  }

  WorkingPairs measure_pairs(AcceptStep step, std::vector<HostPair> pairs) {
    const std::size_t rail = step.rails.front();
    std::erase_if(pairs, [this](const HostPair& pair) {
      return !is_present(pair.first) || !is_present(pair.second);
    });
    for (const auto& [from, to] : pairs) {
      step.groups.push_back({hosts_[from].cards[rail].rank, hosts_[to].cards[rail].rank});
    }
    WorkingPairs working;
    for (std::size_t i = 0; const Record& record : measure_and_keep(step)) {
      const auto [from, to] = pairs[i++];
      if (record.is_ok()) {
        (record.has_note(Note::retransmits) ? working.losing_packets : working.sound)
            .emplace_back(from, to);
      } else {
        cards_[rail][from].failed_with.push_back(to);
        cards_[rail][to].failed_with.push_back(from);
      }
    }
    return working;
  }

  // In a large cluster, noise puts links of most hosts a little below the bar. Those hosts stay.
  std::vector<std::size_t> hosts_without_suspicion() const {
    constexpr double kMildRatio = 0.9;
    const double mild = kMildRatio * (1 - acceptance_.tolerance);
    std::vector<analysis::Fault> faults = judge_.judge().findings.faults;
    std::erase_if(faults, [&](const analysis::Fault& fault) {
      return fault.kind == Verdict::kLink && fault.problem == Verdict::kSlow && fault.ratio > mild;
    });
    const std::set<std::size_t> left_out = analysis::hosts_to_leave_out(faults);
    std::vector<std::size_t> hosts;
    for (std::size_t host = 0; host < hosts_.size(); ++host) {
      if (!left_out.contains(host)) hosts.push_back(host);
    }
    return hosts;
  }

  void measure_all_at_once() {
    const std::vector<std::size_t> hosts = hosts_without_suspicion();
    std::vector<std::size_t> working_rails;
    double bytes_per_s = 0;
    for (std::size_t rail = 0; rail < rails_.size(); ++rail) {
      const std::optional<double> typical =
          judge_.rails()[rail].typical_figure(analysis::LinkTest::bandwidth, acceptance_.tolerance);
      if (!typical) continue;
      working_rails.push_back(rail);
      bytes_per_s += *typical;
    }
    if (working_rails.empty() || hosts.size() < 2) return;
    for (std::size_t done = 0; const std::size_t rail : working_rails) {
      show(4, done++, working_rails.size() + 1);
      measure_together(
          {.stage = accept_stage::kAllAtOnce, .row = accept_row::kBisection, .rails = {rail}},
          hosts);
    }
    show(4, working_rails.size(), working_rails.size() + 1);
    // A vector that a host sends in about this time is large beside the latency, on any network.
    constexpr Seconds kTimeOfAVector{0.02};
    const double bytes = std::min(bytes_per_s * kTimeOfAVector.count(), 256.0 * kMiB);
    measure_together(
        {.stage = accept_stage::kAllAtOnce,
         .row = accept_row::kCollective,
         .rails = working_rails,
         .size_bytes = std::bit_floor(std::max(static_cast<std::uint64_t>(bytes), 64 * kKiB))},
        hosts);
  }

  // A row that fails gets one more try, without any host that has been lost in it.
  void measure_together(AcceptStep step, std::vector<std::size_t> hosts) {
    for (int attempt = 0; attempt < 2; ++attempt) {
      std::erase_if(hosts, [this](std::size_t host) { return !is_present(host); });
      std::vector<int> ranks(hosts.size());
      std::ranges::transform(hosts, ranks.begin(), [&](std::size_t host) {
        return hosts_[host].cards[step.rails.front()].rank;
      });
      if (step.row == accept_row::kBisection) ranks.resize(ranks.size() / 2 * 2);
      if (ranks.size() < 2) return;
      step.groups = {ranks};
      const std::vector<Record> records = measure_and_keep(step);
      if (records.empty() || records.front().status != RowStatus::failed) return;
    }
  }

  AcceptStep step_for(const analysis::Retake& retake) const {
    AcceptStep step{accept_stage::kConfirmation, retake.row};
    const ClusterHost& first = hosts_[retake.hosts.front()];
    if (retake.rail) {
      step.rails = {*retake.rail};
      if (retake.is_of_losses) step.size_bytes = kMessageBytesOfLossyLinks;
      step.groups = {
          {first.cards[*retake.rail].rank, hosts_[retake.hosts.back()].cards[*retake.rail].rank}};
    } else if (retake.gpu) {
      step.gpu_backend = retake.gpu->backend;
      step.gpu_index = retake.gpu->index;
      step.groups = {{retake.gpu->rank}};
    } else {
      step.groups = {first.ranks};
    }
    return step;
  }

  void confirm() {
    for (std::size_t done = 0;;) {
      const std::vector<analysis::Retake> retakes = judge_.judge().findings.retakes;
      const std::size_t earlier = done;
      if (done == 0 && retakes.empty()) show(5, 0, 0);
      for (const analysis::Retake& retake : retakes) {
        if (done >= kRetakesBeyondBudget && runner_.elapsed() > limits_.budget) return;
        if (!std::ranges::all_of(retake.hosts,
                                 [this](std::size_t host) { return is_present(host); }))
          continue;
        show(5, done, earlier + retakes.size());
        done += measure_and_keep(step_for(retake)).size();
      }
      if (done == earlier) return;
    }
  }

  AcceptRunner& runner_;
  analysis::ClusterJudge& judge_;
  Acceptance& acceptance_;
  std::vector<ClusterHost>& hosts_;
  const std::vector<std::string>& rails_;
  const AcceptLimits& limits_;
  std::vector<std::vector<CardHistory>> cards_;  // by rail, then by host
  std::size_t sets_;                             // in which every pair of hosts meets
  std::size_t done_sets_ = 0;
  Seconds time_of_sets_{};
};

}  // namespace

void run_accept_stages(AcceptRunner& runner, analysis::ClusterJudge& judge, Acceptance& acceptance,
                       const AcceptLimits& limits) {
  AcceptStages(runner, judge, acceptance, limits).run();
}

}  // namespace perftest::app
