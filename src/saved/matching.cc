#include "saved/matching.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/inventory.h"

namespace perftest::saved {
namespace {

using Keys = std::set<std::string_view>;

Keys unresolved_keys(const Row& row) {
  Keys keys;
  if (row.is_ok()) return keys;
  for (const char* key : {"ranks", "fc_window", "channels", "channel_policy", "verified"}) {
    if (!row.settings.contains(key)) keys.insert(key);
  }
  if (row.transport == kAutoTransport) keys.insert("transport");
  // Warps are counted as 32 lanes until a GPU has said otherwise.
  const auto level = row.settings.find("level");
  const auto backend = row.settings.find("backend");
  if (level != row.settings.end() && level->second == "warp" && backend != row.settings.end() &&
      backend->second != "cpu" && backend->second != "cuda") {
    keys.insert("senders");
  }
  return keys;
}

// A document's text has no control characters, so they can part the fields.
std::string identity_of(const Row& row, const Keys& ignored, bool with_name) {
  std::string identity = with_name ? row.name : "";
  for (const auto& [key, value] : row.settings) {
    if (!ignored.contains(key)) identity.append("\n").append(key).append("\t").append(value);
  }
  return identity;
}

class Matcher {
 public:
  Matcher(std::span<const Row> before, std::span<const Row> after)
      : before_(before), after_(after) {
    std::set<Keys> kinds;
    for (const Row& row : before) kinds.insert(unresolved_keys(row));
    for (const Row& row : after) kinds.insert(unresolved_keys(row));
    // The rows that say most choose first, so that a vague one cannot take their partners.
    std::vector<Keys> passes(kinds.begin(), kinds.end());
    std::stable_sort(passes.begin(), passes.end(),
                     [](const Keys& one, const Keys& other) { return one.size() < other.size(); });
    for (const bool with_name : {true, false}) {
      for (const Keys& unresolved : passes) {
        seek(after, before, unresolved, with_name);
        seek(before, after, unresolved, with_name);
      }
    }
    put_duplicates_in_order();
  }

  std::vector<Match> matches() const {
    std::vector<Match> all;
    for (const Row& row : after_) {
      const auto found = partners_.find(&row);
      all.push_back({found == partners_.end() ? nullptr : found->second, &row});
    }
    for (const Row& row : before_) {
      if (!partners_.contains(&row)) all.push_back({&row, nullptr});
    }
    return all;
  }

 private:
  void pair(const Row* one, const Row* other) {
    partners_[one] = other;
    partners_[other] = one;
  }

  // Each free seeker that lacks just those keys takes the first free candidate that fits.
  void seek(std::span<const Row> seekers, std::span<const Row> candidates, const Keys& unresolved,
            bool with_name) {
    std::multimap<std::string, const Row*> free;
    for (const Row& row : candidates) {
      if (!partners_.contains(&row)) free.emplace(identity_of(row, unresolved, with_name), &row);
    }
    for (const Row& row : seekers) {
      if (partners_.contains(&row) || unresolved_keys(row) != unresolved) continue;
      const std::string identity = identity_of(row, unresolved, with_name);
      const auto first = free.lower_bound(identity);
      if (first == free.end() || first->first != identity) continue;
      pair(&row, first->second);
      free.erase(first);
    }
  }

  // A duplicate that failed chose after its twins, though it may have come before them.
  void put_duplicates_in_order() {
    for (const std::span<const Row> rows : {before_, after_}) {
      std::map<std::string, std::vector<const Row*>> twins;
      for (const Row& row : rows) {
        if (row.is_ok() && partners_.contains(&row)) {
          twins[identity_of(row, {}, true)].push_back(&row);
        }
      }
      for (const auto& [identity, group] : twins) {
        std::set<const Row*> in_order;
        for (const Row* row : group) in_order.insert(partners_.at(row));
        auto partner = in_order.begin();
        for (const Row* row : group) pair(row, *partner++);
      }
    }
  }

  std::span<const Row> before_;
  std::span<const Row> after_;
  std::map<const Row*, const Row*> partners_;
};

}  // namespace

std::vector<Match> match_rows(std::span<const Row> before, std::span<const Row> after) {
  return Matcher(before, after).matches();
}

}  // namespace perftest::saved
