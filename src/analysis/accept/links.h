// The results between two hosts on one rail, cut down to what the judge needs of a million of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/record.h"

namespace perftest::analysis {

enum class LinkTest : std::uint8_t { bandwidth, latency };

constexpr std::string_view row_of(LinkTest test) {
  return test == LinkTest::latency ? accept_row::kLatency : accept_row::kBandwidth;
}

struct LinkResult {
  std::size_t number = 0;  // in the order of the rail's results
  std::size_t from = 0;
  std::size_t to = 0;
  LinkTest test = LinkTest::bandwidth;
  RowStatus status = RowStatus::ok;
  bool is_retake = false;
  bool is_disturbed = false;
  bool is_oversubscribed = false;
  bool is_lossy = false;
  double figure = 0;         // bytes a second, or the median latency in microseconds
  std::uint64_t losses = 0;  // what the cards have counted of damaged and lost packets
  std::string detail{};      // the reason if the result is not ok, else the counters that rose

  bool is_ok() const { return status == RowStatus::ok; }
};

struct Link {
  std::size_t low = 0;  // the two hosts
  std::size_t high = 0;
  std::vector<LinkResult> results{};  // in their order

  std::size_t other_than(std::size_t host) const { return host == low ? high : low; }

  // The earliest that is ok. Null if there is none.
  const LinkResult* first_result(LinkTest test, std::size_t from) const;
};

class Rail {
 public:
  explicit Rail(std::size_t hosts) : links_of_host_(hosts) {}

  // `record` is of the row `bandwidth` or `latency`, between two different hosts.
  void add(const Record& record, std::size_t from, std::size_t to);

  std::size_t host_count() const { return links_of_host_.size(); }
  const std::vector<Link>& links() const { return links_; }
  // The places in links().
  const std::vector<std::size_t>& links_of(std::size_t host) const { return links_of_host_[host]; }
  std::optional<std::size_t> find(std::size_t one, std::size_t other) const;

  std::uint64_t size_bytes(LinkTest test) const {
    return test == LinkTest::bandwidth ? stream_bytes_ : ping_bytes_;
  }

  // The figure of the first result for each link and direction.
  std::vector<double> first_figures(LinkTest test) const;

  // The median of those. Slow cards may have most of the links, so those of a card whose best
  // bandwidth falls short of most cards' best by `tolerance` are left out. So are disturbed
  // results, if that makes the figure better.
  std::optional<double> typical_figure(LinkTest test, double tolerance) const;

 private:
  std::size_t key_of(std::size_t one, std::size_t other) const;

  std::vector<Link> links_;
  std::vector<std::vector<std::size_t>> links_of_host_;
  std::unordered_map<std::size_t, std::size_t> places_;
  std::size_t result_count_ = 0;
  std::uint64_t stream_bytes_ = 0;
  std::uint64_t ping_bytes_ = 0;
};

}  // namespace perftest::analysis
