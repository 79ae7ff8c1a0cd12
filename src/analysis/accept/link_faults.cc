#include "analysis/accept/link_faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <tuple>
#include <utility>

#include "core/text.h"

namespace perftest::analysis {
namespace {

constexpr int kLeadOfLinks = 2;
constexpr std::size_t kFewBadLinks = 8;  // of one card

// With more suspect links than this, and more than a hundredth of all, the pairs have most likely
// slowed each other. If so many of the worst in a row are good alone, the others are not taken
// again.
constexpr std::size_t kManySuspectLinks = 64;
constexpr std::size_t kWorstLinksToClear = 32;

using LinkResults = std::vector<const LinkResult*>;

// A link as one check finds it at first.
struct LinkState {
  LinkResults bad{};  // at most one for each direction, the worst first
  bool is_judged = false;
  double ratio = 1;  // of the worse direction
};

struct CardState {
  std::size_t judged_links = 0;  // but for those to cards that are suspects already
  std::size_t bad_links = 0;     // likewise
  bool has_good_link = false;
  bool has_bad_link = false;
  bool is_suspect = false;

  bool is_trusted() const { return has_good_link && !is_suspect; }
};

// One check of one rail. Suspicion rests on each link's first results alone, and retakes only
// confirm or clear, so the suspects stay the same while the retakes come in.
class CheckOfRail {
 public:
  CheckOfRail(const Cluster& cluster, const Rail& rail, std::size_t number, const LinkCheck& check,
              std::vector<bool>& is_explained, Findings& findings)
      : cluster_(cluster),
        rail_(rail),
        number_(number),
        check_(check),
        is_explained_(is_explained),
        findings_(findings),
        links_(rail.links().size()),
        cards_(rail.host_count()) {}

  bool run(bool may_blame_fabric) {
    for (std::size_t link = 0; link < links_.size(); ++link) look_at(link);
    const auto judged_cards = static_cast<std::size_t>(
        std::ranges::count_if(cards_, [](const CardState& card) { return card.judged_links > 0; }));
    std::vector<std::size_t> suspects = pick_suspect_cards();

    const bool has_good_link = std::ranges::any_of(cards_, &CardState::has_good_link);
    if (may_blame_fabric && judged_cards >= 3 &&
        (!has_good_link || 4 * suspects.size() >= 3 * judged_cards)) {
      if (!is_fabric_cleared()) return true;
      suspects = cards_never_good();
    }
    for (const std::size_t card : suspects) judge_card(card);
    judge_links();
    return false;
  }

 private:
  void look_at(std::size_t place) {
    if (is_explained_[place]) return;
    const Link& link = rail_.links()[place];
    LinkState& state = links_[place];
    for (const std::size_t from : {link.low, link.high}) {
      const LinkResult* first = check_.first_result(link, from);
      if (first == nullptr || check_.score(*first) == Score::unusable) continue;
      state.ratio =
          std::min(state.is_judged ? state.ratio : check_.ratio(*first), check_.ratio(*first));
      state.is_judged = true;
      if (is_bad(check_.score(*first))) state.bad.push_back(first);
    }
    if (!state.is_judged) return;
    sort_worst_first(state.bad);
    for (const std::size_t host : {link.low, link.high}) {
      CardState& card = cards_[host];
      ++card.judged_links;
      card.bad_links += state.bad.empty() ? 0U : 1U;
      (state.bad.empty() ? card.has_good_link : card.has_bad_link) = true;
    }
  }

  void sort_worst_first(LinkResults& results) const {
    std::ranges::stable_sort(results, {},
                             [this](const LinkResult* each) { return check_.ratio(*each); });
  }

  // A card is a suspect if most of its links are bad, and at least two. The worst card comes first,
  // and its links then count for no other.
  std::vector<std::size_t> pick_suspect_cards() {
    const auto weight = [](const CardState& card) {
      const bool qualifies =
          !card.is_suspect && card.bad_links >= 2 && 2 * card.bad_links > card.judged_links;
      if (!qualifies) return std::pair(0.0, std::size_t{0});
      return std::pair(static_cast<double>(card.bad_links) / static_cast<double>(card.judged_links),
                       card.bad_links);
    };
    std::vector<std::size_t> suspects;
    for (;;) {
      const auto worst = std::ranges::max_element(cards_, {}, weight);
      if (worst == cards_.end() || weight(*worst).second == 0) return suspects;
      worst->is_suspect = true;
      const std::size_t host = suspects.emplace_back(worst - cards_.begin());
      for (const std::size_t link : rail_.links_of(host)) {
        if (!links_[link].is_judged) continue;
        CardState& other = cards_[rail_.links()[link].other_than(host)];
        --other.judged_links;
        other.bad_links -= links_[link].bad.empty() ? 0U : 1U;
      }
    }
  }

  // Where pairs have slowed each other, each card must still have been good once.
  std::vector<std::size_t> cards_never_good() {
    for (std::size_t place = 0; place < links_.size(); ++place) {
      const Link& link = rail_.links()[place];
      if (links_[place].bad.empty()) continue;
      if (confirmation_by(retakes_of(place, *links_[place].bad.front())).is_cleared()) {
        cards_[link.low].has_good_link = cards_[link.high].has_good_link = true;
      }
    }
    std::vector<std::size_t> suspects;
    for (std::size_t host = 0; host < cards_.size(); ++host) {
      CardState& card = cards_[host];
      card.is_suspect = card.has_bad_link && !card.has_good_link;
      if (card.is_suspect) suspects.push_back(host);
    }
    return suspects;
  }

  // The link's retakes that go from `from`, and came after `after` if that is given.
  LinkResults retakes_from(std::size_t link, std::size_t from, const LinkResult* after) const {
    LinkResults retakes;
    for (const LinkResult& result : rail_.links()[link].results) {
      if (result.is_retake && result.from == from && result.test == check_.test() &&
          (after == nullptr || result.number > after->number)) {
        retakes.push_back(&result);
      }
    }
    return retakes;
  }

  LinkResults retakes_of(std::size_t link, const LinkResult& first) const {
    return retakes_from(link, first.from, &first);
  }

  Confirmation confirmation_by(LinkResults retakes) const {
    std::ranges::sort(retakes, {}, &LinkResult::number);
    Confirmation confirmation(kLeadOfLinks);
    for (const LinkResult* each : retakes)
      confirmation.add(check_.score(*each), each->is_disturbed);
    return confirmation;
  }

  void ask_for_retake(std::size_t from, std::size_t to) {
    findings_.retakes.push_back({.row = row_of(check_.test()),
                                 .hosts = {from, to},
                                 .rail = number_,
                                 .is_of_losses = check_.kind == LinkCheck::Kind::losses});
  }

  // The evidence is the median of the bad retakes or, until there is one, of the first results.
  Fault& add_fault(std::string_view kind, std::vector<std::size_t> hosts, LinkResults firsts,
                   LinkResults retakes, const Confirmation& confirmation) {
    std::erase_if(retakes, [this](const LinkResult* each) {
      return !is_bad(check_.score(*each)) || each->is_disturbed;
    });
    LinkResults& shown = retakes.empty() ? firsts : retakes;
    sort_worst_first(shown);
    const LinkResult& median = *shown[shown.size() / 2];
    Fault fault{.kind = kind,
                .problem = check_.problem(),
                .row = row_of(check_.test()),
                .size_bytes = rail_.size_bytes(check_.test()),
                .hosts = std::move(hosts),
                .rail = number_,
                .ratio = check_.ratio(median),
                .evidence = check_.describe(median) + confirmation.caveat(),
                .is_confirmed = confirmation.is_confirmed()};
    return findings_.faults.emplace_back(std::move(fault));
  }

  // The fabric is taken again by links that are about as bad as most.
  bool is_fabric_cleared() {
    LinkResults firsts;
    LinkResults retakes;
    for (std::size_t link = 0; link < links_.size(); ++link) {
      if (links_[link].bad.empty()) continue;
      firsts.push_back(links_[link].bad.front());
      std::ranges::copy(retakes_of(link, *firsts.back()), std::back_inserter(retakes));
    }
    const Confirmation confirmation = confirmation_by(retakes);
    if (confirmation.is_cleared()) return true;
    sort_worst_first(firsts);
    if (confirmation.wants_retake()) {
      const LinkResult& next = *firsts[(firsts.size() / 2 + retakes.size()) % firsts.size()];
      ask_for_retake(next.from, next.to);
    }
    std::vector<std::size_t> hosts;
    for (std::size_t host = 0; host < cards_.size(); ++host) {
      if (cards_[host].has_bad_link) hosts.push_back(host);
    }
    add_fault(Verdict::kFabric, std::move(hosts), std::move(firsts), std::move(retakes),
              confirmation);
    return false;
  }

  // How a card is taken again. One good link tells a few bad links from a bad card, so the best
  // link comes first. Many bad links are the card's in any case, and then only they count, the
  // worst first.
  struct CardRetakes {
    std::size_t host;
    bool sends;
    bool has_many_bad_links;
  };

  bool tells_of_card(const CardRetakes& card, std::optional<std::size_t> link) const {
    if (!link) return !card.has_many_bad_links;
    return !is_explained_[*link] && !(card.has_many_bad_links && links_[*link].bad.empty());
  }

  // A partner that passed, and has been tried least.
  std::optional<std::size_t> partner_for(const CardRetakes& card) const {
    const auto [host, sends, has_many_bad_links] = card;
    std::optional<std::size_t> best;
    std::tuple<std::size_t, int, double> least_cost;
    for (std::size_t other = 0; other < cards_.size(); ++other) {
      const std::optional<std::size_t> link = rail_.find(host, other);
      if (!cards_[other].is_trusted() || !tells_of_card(card, link)) continue;
      std::tuple<std::size_t, int, double> cost{0, 1, 0};
      if (link) {
        cost = {retakes_from(*link, sends ? host : other, nullptr).size(),
                links_[*link].bad.empty() ? 0 : 2,
                (has_many_bad_links ? 1 : -1) * links_[*link].ratio};
      }
      if (best && cost >= least_cost) continue;
      best = other;
      least_cost = cost;
    }
    return best;
  }

  // The card's bad first results as the sender, and as the receiver.
  std::array<LinkResults, 2> bad_results_of(std::size_t host) const {
    std::array<LinkResults, 2> results;
    for (const std::size_t link : rail_.links_of(host)) {
      if (is_explained_[link]) continue;
      for (const LinkResult* bad : links_[link].bad)
        results.at(bad->from == host ? 0 : 1).push_back(bad);
    }
    return results;
  }

  double shortfall_of(const LinkResults& results) const {
    double sum = 0;
    for (const LinkResult* each : results) {
      sum += check_.kind == LinkCheck::Kind::losses ? 1 : 1 - check_.ratio(*each);
    }
    return sum;
  }

  // A bad result counts against the card only if the partner is known to be good.
  LinkResults retakes_of_card(const CardRetakes& card) const {
    LinkResults retakes;
    for (const std::size_t link : rail_.links_of(card.host)) {
      const std::size_t other = rail_.links()[link].other_than(card.host);
      if (!tells_of_card(card, link)) continue;
      for (const LinkResult* each : retakes_from(link, card.sends ? card.host : other, nullptr)) {
        if (cards_[other].is_trusted() || is_good(check_.score(*each))) retakes.push_back(each);
      }
    }
    return retakes;
  }

  void judge_card(std::size_t host) {
    const auto [sent, received] = bad_results_of(host);
    const bool sends = shortfall_of(sent) >= shortfall_of(received);
    const LinkResults& firsts = sends ? sent : received;
    const CardRetakes card{host, sends, firsts.size() > kFewBadLinks};
    const std::optional<std::size_t> partner = partner_for(card);
    if (firsts.empty() || !partner) return;

    const LinkResults retakes = retakes_of_card(card);
    const Confirmation confirmation = confirmation_by(retakes);
    if (confirmation.is_cleared()) return clear_noise(card, retakes);
    if (confirmation.wants_retake())
      ask_for_retake(sends ? host : *partner, sends ? *partner : host);
    Fault& fault = add_fault(Verdict::kHost, {host}, firsts, retakes, confirmation);
    if (check_.kind == LinkCheck::Kind::bandwidth &&
        4 * (sends ? received : sent).size() < firsts.size()) {
      fault.direction = sends ? Fault::Direction::from_first_host : Fault::Direction::to_first_host;
    }
    for (const std::size_t link : rail_.links_of(host)) is_explained_[link] = true;
  }

  // A card that only just passes has many links that noise has put just below the bar. Its worst
  // have been good alone, which clears those that were not far below them.
  void clear_noise(const CardRetakes& card, LinkResults retakes) {
    if (check_.kind != LinkCheck::Kind::bandwidth || !card.has_many_bad_links) return;
    sort_worst_first(retakes);
    const double least_ratio = (1 - check_.tolerance) * check_.ratio(*retakes[retakes.size() / 2]);
    for (const std::size_t link : rail_.links_of(card.host)) {
      LinkState& state = links_[link];
      const bool is_noise = !state.bad.empty() && state.ratio >= least_ratio &&
                            retakes_of(link, *state.bad.front()).empty();
      if (is_noise) state.bad.clear();
    }
  }

  // True if the link is cleared.
  bool judge_link(std::size_t link) {
    const LinkResults& bad = links_[link].bad;
    for (const LinkResult* first : bad) {
      const LinkResults retakes = retakes_of(link, *first);
      const Confirmation confirmation = confirmation_by(retakes);
      if (confirmation.is_cleared()) continue;
      if (confirmation.wants_retake()) ask_for_retake(first->from, first->to);
      const bool is_one_way = check_.kind == LinkCheck::Kind::bandwidth && bad.size() == 1;
      const Link& ends = rail_.links()[link];
      add_fault(Verdict::kLink,
                is_one_way ? std::vector{first->from, first->to} : std::vector{ends.low, ends.high},
                {first}, retakes, confirmation)
          .direction = is_one_way ? Fault::Direction::from_first_host : Fault::Direction::both;
      is_explained_[link] = true;
      return false;
    }
    return true;
  }

  void judge_links() {
    std::vector<std::size_t> suspects;
    for (std::size_t link = 0; link < links_.size(); ++link) {
      if (!links_[link].bad.empty() && !is_explained_[link]) suspects.push_back(link);
    }
    std::ranges::stable_sort(suspects, {}, [this](std::size_t link) { return links_[link].ratio; });
    const bool are_many = suspects.size() > std::max(kManySuspectLinks, links_.size() / 100);
    std::size_t cleared_in_a_row = 0;
    const std::size_t earlier_retakes = findings_.retakes.size();
    for (std::size_t done = 0; done < suspects.size(); ++done) {
      const std::string rest = count_of(suspects.size() - done, "more link");
      const std::string& rail = cluster_.rails[number_];
      if (are_many && findings_.retakes.size() - earlier_retakes == kWorstLinksToClear) {
        return findings_.gaps.push_back(fmt::format(
            "{} on {} looked {}, and the run ended before each was measured alone; raise --budget.",
            rest, rail, check_.problem()));
      }
      if (are_many && cleared_in_a_row == kWorstLinksToClear &&
          check_.kind != LinkCheck::Kind::reachability) {
        return findings_.warnings.push_back(
            fmt::format("pairs on {} slow each other: the worst of the links that looked {} were "
                        "good alone, and "
                        "{} were not measured again",
                        rail, check_.problem(), rest));
      }
      cleared_in_a_row = judge_link(suspects[done]) ? cleared_in_a_row + 1 : 0;
    }
  }

  const Cluster& cluster_;
  const Rail& rail_;
  std::size_t number_;
  const LinkCheck& check_;
  std::vector<bool>& is_explained_;
  Findings& findings_;
  std::vector<LinkState> links_;
  std::vector<CardState> cards_;  // by host
};

}  // namespace

LinkFaultFinder::LinkFaultFinder(const Cluster& cluster, const Rail& rail, std::size_t number,
                                 Findings& findings)
    : cluster_(cluster), rail_(rail), number_(number), findings_(findings) {
  for (const Link& link : rail.links()) {
    is_explained_.push_back(!cluster.hosts[link.low].loss.empty() ||
                            !cluster.hosts[link.high].loss.empty());
  }
}

bool LinkFaultFinder::apply(const LinkCheck& check, bool may_blame_fabric) {
  return CheckOfRail(cluster_, rail_, number_, check, is_explained_, findings_)
      .run(may_blame_fabric);
}

}  // namespace perftest::analysis
