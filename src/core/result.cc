#include "core/result.h"

#include <algorithm>
#include <numeric>

namespace perftest {
namespace {

struct NoteText {
  std::string_view name;
  std::string_view meaning;
};

NoteText text_of(Note note) {
  switch (note) {
    case Note::cache_resident:
      return {"cache_resident",
              "the data could stay in the issuer's cache; try --working-set, for puts --verify "
              "all, for saxpy a larger -s"};
    case Note::oversubscribed:
      return {
          "oversubscribed",
          "spinning threads shared a CPU, or processes a GPU, so the figures include scheduling"};
    case Note::unstable:
      return {"unstable",
              "the 95% interval is wider than 5% each way, or the run too short; try --duration or "
              "--repeat"};
    case Note::interrupted: return {"interrupted", "a signal ended the row early"};
    case Note::grouped:
      return {"grouped", "too quick to time singly: each latency sample is the mean of a group"};
    case Note::outlier: return {"outlier", "this pair is much slower than others of its kind"};
  }
  return {};
}

}  // namespace

std::string_view name_of(RowStatus status) {
  switch (status) {
    case RowStatus::planned: return "planned";
    case RowStatus::ok: return "ok";
    case RowStatus::skipped: return "skipped";
    case RowStatus::failed: return "failed";
  }
  return {};
}

std::string_view name_of(Note note) { return text_of(note).name; }

std::string_view meaning_of(Note note) { return text_of(note).meaning; }

double AcrossRanks::sum() const { return std::accumulate(figures.begin(), figures.end(), 0.0); }

double AcrossRanks::min() const { return *std::min_element(figures.begin(), figures.end()); }

double AcrossRanks::max() const { return *std::max_element(figures.begin(), figures.end()); }

double headline_of(const Result& result) {
  const Figures& figures = result.figures.value();
  switch (metric_of(result.spec)) {
    case Metric::bandwidth: return bandwidth_of(result);
    case Metric::message_rate: return figures.messages_per_s();
    case Metric::flop_rate: return figures.across_ranks.value().sum();
    case Metric::latency: return figures.latency.mean.count();
  }
  return 0;
}

double bandwidth_of(const Result& result) {
  const Figures& figures = result.figures.value();
  return !result.spec.test->has_transport && metric_of(result.spec) == Metric::bandwidth
             ? figures.across_ranks.value().sum()
             : figures.bandwidth_bytes_per_s();
}

}  // namespace perftest
