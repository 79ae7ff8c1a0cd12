#include "saved/verdict.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "saved/headline.h"

namespace perftest::saved {
namespace {

// The least doubt about a figure with no interval, which is that of a very short run.
constexpr double kAssumedDoubt = 0.5;

// How far the true figure may lie below and above the measured one, as logarithms.
struct Doubt {
  double below;
  double above;
};

Doubt doubt_of(const Row& row, const Headline& headline) {
  if (const std::optional<Interval>& interval = headline.interval) {
    return {interval->low > 0 ? std::log(std::max(headline.value / interval->low, 1.0))
                              : std::numeric_limits<double>::infinity(),
            std::log(std::max(interval->high / headline.value, 1.0))};
  }
  double share = kAssumedDoubt;
  if (const auto& latency = row.latency_us; latency && latency->samples > 0 && latency->mean > 0) {
    // For a handful of samples, their range over the root of their number is near Student's
    // interval.
    const double pairing = (latency->p90 - latency->min) / latency->mean;
    share = std::max(share, pairing / std::sqrt(static_cast<double>(latency->samples)));
  }
  return {std::log1p(share), std::log1p(share)};
}

Verdict verdict_for(const Ratio& ratio, Metric metric, double tolerance) {
  const bool lower_is_better = metric == Metric::latency;
  if (ratio.low > 1 + tolerance) return lower_is_better ? Verdict::worse : Verdict::better;
  if (ratio.high < 1 - tolerance) return lower_is_better ? Verdict::better : Verdict::worse;
  const bool close = std::abs(ratio.value - 1) <= tolerance;
  const bool sure = ratio.low >= 1 - 2 * tolerance && ratio.high <= 1 + 2 * tolerance;
  return close && sure ? Verdict::same : Verdict::inconclusive;
}

Judgement judge_speed(const Row& before, const Row& after, double tolerance) {
  const std::optional<Headline> was = headline_of(before);
  const std::optional<Headline> is = headline_of(after);
  if (!was || !is || was->metric != is->metric) return {Verdict::unmeasured};
  // One measurement twice has no error against itself.
  if (*was == *is) return {Verdict::same, Ratio{}};

  // The runs are independent, so their errors add as squares.
  const Doubt old_doubt = doubt_of(before, *was);
  const Doubt new_doubt = doubt_of(after, *is);
  const double value = is->value / was->value;
  const Ratio ratio{value, value / std::exp(std::hypot(new_doubt.below, old_doubt.above)),
                    value * std::exp(std::hypot(new_doubt.above, old_doubt.below))};
  return {verdict_for(ratio, is->metric, tolerance), ratio};
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::worse: return "worse";
    case Verdict::failed: return "failed";
    case Verdict::better: return "better";
    case Verdict::same: return "same";
    case Verdict::inconclusive: return "inconclusive";
    case Verdict::fixed: return "fixed";
    case Verdict::unmeasured: return "unmeasured";
    case Verdict::only_old: return "only_old";
    case Verdict::only_new: return "only_new";
  }
  return {};
}

Judgement judge(const Match& match, double tolerance) {
  if (match.before == nullptr) return {Verdict::only_new};
  if (match.after == nullptr) return {Verdict::only_old};
  if (!match.before->is_ok()) return {match.after->is_ok() ? Verdict::fixed : Verdict::unmeasured};
  if (match.after->has_failed()) return {Verdict::failed};
  if (!match.after->is_ok()) return {Verdict::unmeasured};
  if (!match.after->is_timed()) return {Verdict::same};
  return judge_speed(*match.before, *match.after, tolerance);
}

}  // namespace perftest::saved
