// The report's plots of single rows: against size, side by side, and their latency tails.
#include <fmt/format.h>

#include <algorithm>

#include "saved/charts.h"
#include "saved/sections.h"
#include "saved/series.h"
#include "saved/settings.h"

namespace perftest::saved {
namespace {

constexpr std::size_t kMostStrips = 32;
constexpr std::size_t kMostPlots = 64;

// The plots of one section.
class Gallery {
 public:
  // As many plots as the items need.
  template <class Item, class Draw>
  void add(const Family& family, std::string_view what, const std::vector<Item>& items,
           std::size_t most, Draw draw) {
    for (std::size_t first = 0; first < items.size(); first += most) {
      if (++plots_ > kMostPlots) continue;
      const auto part = std::span(items).subspan(first, std::min(most, items.size() - first));
      html_ += frame(family.test, join_present({std::string(what), family.shared}),
                     draw(family.metric, part));
    }
  }

  std::string html(std::string_view introduction) const {
    if (plots_ == 0) return {};
    std::string text = fmt::format("<p>{}</p><div class='plots'>\n{}</div>", introduction, html_);
    if (plots_ > kMostPlots) text += fmt::format("<p>Plots left out: {}.</p>", plots_ - kMostPlots);
    return text;
  }

 private:
  std::string html_;
  std::size_t plots_ = 0;
};

// If so, all of the family's rows are drawn against size but those of size 0, which has no
// logarithm.
bool is_swept(const Family& family) {
  return std::any_of(family.series.begin(), family.series.end(), [](const Series& series) {
    return series.rows.size() - series.rows.count(0) > 1;
  });
}

// Each label is `prefix` and the row's size.
void add_tails(const Series& series, const std::string& prefix, std::vector<Strip>& strips) {
  for (const auto& [size, measured] : series.rows) {
    const std::optional<LatencyFigures>& us = measured.row->latency_us;
    if (!us || !is_plausible(us->p50) || !is_plausible(us->p99)) continue;
    strips.push_back({join_present({prefix, spell_size(*measured.row)}),
                      {us->min, us->max},
                      {{"p50", us->p50}, {"p90", us->p90}, {"p99", us->p99}, {"p99.9", us->p999}},
                      "p99 " + format_figure(Metric::latency, us->p99)});
  }
}

}  // namespace

std::string sweeps_section(Documents documents) {
  Gallery gallery;
  for (const Family& family : families_of(documents)) {
    if (!is_swept(family)) continue;
    std::vector<Curve> curves;
    for (const Series& series : family.series) {
      Curve curve{series.label, {}};
      for (const auto& [size, measured] : series.rows) {
        if (size > 0) curve.points.emplace(size, measured.headline);
      }
      if (!curve.points.empty()) curves.push_back(std::move(curve));
    }
    gallery.add(family, title_of(family.metric), curves, kMostCurves, draw_curves);
  }
  return gallery.html(
      "Both axes are logarithmic. A band is the 95% interval; a hollow point has none.");
}

std::string single_sizes_section(Documents documents) {
  Gallery gallery;
  for (const Family& family : families_of(documents)) {
    const bool swept = is_swept(family);
    std::vector<Strip> strips;
    for (const Series& series : family.series) {
      for (const auto& [size, measured] : series.rows) {
        if (swept && size > 0) continue;
        const Headline& headline = measured.headline;
        strips.push_back({join_present({series.label, spell_size(*measured.row)}),
                          headline.interval.value_or(Interval{headline.value, headline.value}),
                          {{title_of(family.metric), headline.value}},
                          format_headline(headline)});
      }
    }
    gallery.add(family, title_of(family.metric), strips, kMostStrips, draw_strips);
  }
  return gallery.html("The axis is logarithmic. A bar is the 95% interval.");
}

std::string tails_section(Documents documents) {
  Gallery gallery;
  for (const Family& family : families_of(documents)) {
    if (family.metric != Metric::latency) continue;
    // A sweep has a plot of its own.
    std::vector<Strip> singles;
    for (const Series& series : family.series) {
      if (series.rows.size() == 1) {
        add_tails(series, series.label, singles);
        continue;
      }
      std::vector<Strip> sweep;
      add_tails(series, "", sweep);
      gallery.add(family, series.label, sweep, kMostStrips, draw_strips);
    }
    gallery.add(family, "", singles, kMostStrips, draw_strips);
  }
  return gallery.html("A bar runs from the quickest sample to the slowest, on a logarithmic axis.");
}

}  // namespace perftest::saved
