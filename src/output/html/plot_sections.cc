// The report's plots of single rows: against size, by the values of --vary, side by side, and their
// latency tails.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/settings.h"
#include "core/metric.h"
#include "output/html/charts.h"
#include "output/html/sections.h"

namespace perftest::output::html {
namespace {

constexpr std::size_t kMostPlots = 64;

struct Measured {
  const Record* row;
  Headline headline;
};

// Rows of one file that differ only in size.
struct Series {
  std::string label;                       // what sets the series apart in its family
  std::map<std::uint64_t, Measured> rows;  // by size; 0 for a row without one
};

// The series that share a test and a metric.
struct Family {
  std::string test;
  Metric metric;
  std::string shared{};  // the settings that all of them have
  std::vector<Series> series{};
};

// The settings without the size and whatever may follow from the size.
analysis::Settings settings_along_a_sweep(const Record& record) {
  analysis::Settings settings = analysis::settings_of(record);
  settings.erase("size");
  if (settings.contains("split")) {
    settings.erase("senders");
    // A small message has fewer senders than threads, so the threads stand for both.
    if (record.threads) settings["threads"] = std::to_string(*record.threads);
  }
  if (const auto found = settings.find("verified");
      found != settings.end() && found->second == "all") {
    settings.erase("outstanding");
    settings.erase("fc_window");
  }
  return settings;
}

const Record& largest_of(const Series& series) { return *series.rows.rbegin()->second.row; }

// Adds to each label, which so far names only the file, the settings that set its series apart.
void label_series(Family& family) {
  analysis::Settings shared = analysis::settings_of(largest_of(family.series.front()));
  for (const Series& series : family.series) {
    const analysis::Settings own = analysis::settings_of(largest_of(series));
    std::erase_if(shared, [&](const auto& entry) {
      const auto found = own.find(entry.first);
      return found == own.end() || found->second != entry.second;
    });
  }
  family.shared = analysis::spell_settings(shared);

  std::map<std::string, int> uses;
  for (Series& series : family.series) {
    const Record& row = largest_of(series);
    analysis::Settings own = analysis::settings_of(row);
    std::erase_if(own, [&](const auto& entry) { return shared.contains(entry.first); });
    series.label = analysis::join_present({series.label, row.name == row.test ? "" : row.name,
                                           row.transport, analysis::spell_settings(own)});
    if (series.label.empty()) series.label = row.test;
    if (const int use = ++uses[series.label]; use > 1) series.label += fmt::format(" ({})", use);
  }
}

// Groups the rows that have a headline and are not from --all-pairs, in order of appearance.
std::vector<Family> families_of(Documents documents) {
  std::vector<Family> families;
  std::map<std::pair<std::string, Metric>, std::size_t> family_places;
  for (const Document& document : documents) {
    // A size that comes again starts another series.
    using Sweep = std::tuple<std::size_t, std::string, analysis::Settings>;
    std::map<std::pair<Sweep, std::uint64_t>, std::size_t> repeats;
    std::map<std::pair<Sweep, std::size_t>, std::size_t> series_places;
    for (const Record& row : document.records) {
      const std::optional<Headline> headline = headline_of(row);
      if (!headline || row.is_one_of_all_pairs()) continue;
      const auto [family, is_new_family] =
          family_places.try_emplace({row.test, headline->metric}, families.size());
      if (is_new_family) families.push_back({row.test, headline->metric});
      std::vector<Series>& all = families[family->second].series;

      const Sweep sweep{family->second, row.name, settings_along_a_sweep(row)};
      const std::uint64_t size = row.size.value_or(0);
      const auto [series, is_new_series] =
          series_places.try_emplace({sweep, repeats[{sweep, size}]++}, all.size());
      if (is_new_series) all.push_back({label_among(documents, document), {}});
      all[series->second].rows.emplace(size, Measured{&row, *headline});
    }
  }
  for (Family& family : families) label_series(family);
  return families;
}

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
      html_ += frame(family.test, analysis::join_present({std::string(what), family.shared}),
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

// The rows of a swept family are drawn against size, but for those of size 0, which has no
// logarithm.
bool is_swept(const Family& family) {
  return std::any_of(family.series.begin(), family.series.end(), [](const Series& series) {
    return series.rows.size() - series.rows.count(0) > 1;
  });
}

Strip strip_of(std::string label, const Headline& headline) {
  return {std::move(label),
          headline.interval.value_or(Range{headline.value, headline.value}),
          {{title_of(headline.metric), headline.value}},
          format_headline(headline)};
}

// The rows of `group` differ only by --vary.
std::vector<Strip> strips_of_values(const std::vector<Measured>& group) {
  std::vector<Strip> strips;
  for (const auto& [row, headline] : group) {
    std::string label = spell_varied(*row);
    for (const Note note : {Note::best, Note::tied}) {
      if (row->has_note(note)) label += fmt::format(" ({})", name_of(note));
    }
    strips.push_back(strip_of(std::move(label), headline));
  }
  return strips;
}

// Each label is `prefix` and the row's size.
void add_tails(const Series& series, const std::string& prefix, std::vector<Strip>& strips) {
  for (const auto& [size, measured] : series.rows) {
    const std::optional<LatencyFigures>& us = measured.row->latency_us;
    if (!us || !is_plausible(us->p50) || !is_plausible(us->p99)) continue;
    strips.push_back({analysis::join_present({prefix, analysis::spell_size(*measured.row)}),
                      {us->min, us->max},
                      {{"p50", us->p50}, {"p90", us->p90}, {"p99", us->p99}, {"p99.9", us->p999}},
                      "p99 " + format_figure(Metric::latency, us->p99)});
  }
}

// Empty unless the series is of a collective. A bus bandwidth is a constant over the mean latency,
// and so has that figure's interval, upside down.
Curve bus_bandwidths_of(const Series& series) {
  Curve curve{series.label, {}};
  for (const auto& [size, measured] : series.rows) {
    const double rate = measured.row->busbw_bytes_per_s.value_or(0);
    if (size == 0 || !is_plausible(rate)) continue;
    Headline point{Metric::bandwidth, rate, {}};
    if (const auto& range = measured.headline.interval; range && is_plausible(range->low)) {
      const double constant = rate * measured.headline.value;
      point.interval = Range{constant / range->high, constant / range->low};
    }
    curve.points.emplace(size, point);
  }
  return curve;
}

}  // namespace

std::string sweeps_section(Documents documents) {
  Gallery gallery;
  for (const Family& family : families_of(documents)) {
    if (!is_swept(family)) continue;
    std::vector<Curve> curves;
    std::vector<Curve> bus_curves;
    for (const Series& series : family.series) {
      if (Curve bus = bus_bandwidths_of(series); !bus.points.empty()) {
        bus_curves.push_back(std::move(bus));
      }
      Curve curve{series.label, {}};
      for (const auto& [size, measured] : series.rows) {
        if (size > 0) curve.points.emplace(size, measured.headline);
      }
      if (!curve.points.empty()) curves.push_back(std::move(curve));
    }
    gallery.add(family, title_of(family.metric), curves, kMostCurves, draw_curves);
    gallery.add(
        family, "bus bandwidth", bus_curves, kMostCurves,
        [](Metric, std::span<const Curve> part) { return draw_curves(Metric::bandwidth, part); });
  }
  return gallery.html(
      "Both axes are logarithmic. A band is the 95% interval; a hollow point has none.");
}

std::string varied_section(Documents documents) {
  Gallery gallery;
  for (const Document& document : documents) {
    std::map<std::pair<std::uint64_t, Metric>, std::vector<Measured>> groups;
    for (const Record& row : document.records) {
      const std::optional<Headline> headline = headline_of(row);
      if (!headline || !row.varied_group || row.is_one_of_all_pairs()) continue;
      groups[{*row.varied_group, headline->metric}].push_back({&row, *headline});
    }
    for (const auto& [key, group] : groups) {
      const std::vector<Strip> strips = strips_of_values(group);
      const Record& first = *group.front().row;
      const std::string shared =
          analysis::join_present({first.varied.contains("size") ? "" : analysis::spell_size(first),
                                  label_among(documents, document)});
      gallery.add({first.varied.contains("test") ? "tests" : first.name, key.second, shared},
                  title_of(key.second), strips, kMostStrips, draw_strips);
    }
  }
  return gallery.html(
      "A bar is the 95% interval, on a logarithmic axis. A value that is tied cannot be told from "
      "the best.");
}

std::string single_sizes_section(Documents documents) {
  Gallery gallery;
  for (const Family& family : families_of(documents)) {
    const bool swept = is_swept(family);
    std::vector<Strip> strips;
    for (const Series& series : family.series) {
      for (const auto& [size, measured] : series.rows) {
        if ((swept && size > 0) || measured.row->varied_group) continue;
        strips.push_back(
            strip_of(analysis::join_present({series.label, analysis::spell_size(*measured.row)}),
                     measured.headline));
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

}  // namespace perftest::output::html
