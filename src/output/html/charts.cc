#include "output/html/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/text.h"
#include "core/units.h"
#include "output/grid.h"
#include "output/html/log_axis.h"

namespace perftest::output::html {
namespace {

constexpr double kPlotWidth = 560;
constexpr double kLetterWidth = 6.2;

struct Box {
  double left, right, top, bottom;
};

// Lines across the box, with labels below it where they fit.
std::string upright_rules(const LogAxis& axis, const Box& box) {
  std::string svg;
  double taken = -kPlotWidth;
  for (const Tick& tick : axis.ticks) {
    const double x = axis.place(tick.value, box.left, box.right);
    svg += fmt::format("<path class='rule' d='M{:.1f} {}V{}'/>", x, box.top, box.bottom);
    const double half_width = kLetterWidth * static_cast<double>(tick.label.size()) / 2;
    if (x - half_width < taken + 4) continue;
    taken = x + half_width;
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{}</text>", x, box.bottom + 17,
                       tick.label);
  }
  return svg;
}

std::string level_rules(const LogAxis& axis, const Box& box) {
  std::string svg;
  for (const Tick& tick : axis.ticks) {
    svg += fmt::format(
        "<path class='rule' d='M{1} {0:.1f}H{2}'/>"
        "<text x='{3}' y='{0:.1f}' dy='4' text-anchor='end'>{4}</text>",
        axis.place(tick.value, box.bottom, box.top), box.left, box.right, box.left - 8, tick.label);
  }
  return svg;
}

std::string legend_key(std::size_t colour, std::string_view label) {
  return fmt::format("<li class='c{}'>{}</li>", colour, escape_html(label));
}

std::string plot_with_legend(double height, std::string_view svg, std::string_view keys) {
  return fmt::format("<svg viewBox='0 0 {} {}' role='img'>{}</svg><ul class='legend'>{}</ul>",
                     kPlotWidth, height, svg, keys);
}

std::string draw_curve(const Curve& curve, const LogAxis& sizes, const LogAxis& figures,
                       const Box& box) {
  std::string line;
  std::string upper;
  std::string lower;
  std::string bands;
  std::string dots;
  const auto close_band = [&] {
    if (!upper.empty()) bands += fmt::format("<polygon class='band' points='{}{}'/>", upper, lower);
    upper.clear();
    lower.clear();
  };
  for (const auto& [size, point] : curve.points) {
    const double x = sizes.place(static_cast<double>(size), box.left, box.right);
    const auto y = [&](double value) { return figures.place(value, box.bottom, box.top); };
    const auto corner = [&](double value) { return fmt::format("{:.1f},{:.1f} ", x, y(value)); };
    line += corner(point.value);
    if (point.interval) {
      upper += corner(point.interval->high);
      lower.insert(0, corner(point.interval->low));
    } else {
      close_band();
    }
    dots +=
        fmt::format("<circle{} cx='{:.1f}' cy='{:.1f}' r='3'><title>{}, {}: {}</title></circle>",
                    point.interval ? "" : " class='hollow'", x, y(point.value),
                    escape_html(curve.label), format_size(size), format_headline(point));
  }
  close_band();
  return fmt::format("{}<polyline points='{}'/>{}", bands, line, dots);
}

// Round times from 0 to `end_s`, in the unit that suits them.
std::string time_rules(double end_s, const Box& box) {
  const auto [unit_s, unit] = end_s > 3 * 3600 ? std::pair(3600.0, "h")
                              : end_s > 300    ? std::pair(60.0, "min")
                                               : std::pair(1.0, "s");
  const double end = end_s / unit_s;
  double step = std::pow(10, std::floor(std::log10(end)) - 1);
  for (const double factor : {2.0, 2.5, 2.0, 2.0}) {
    if (end / step > 8) step *= factor;
  }
  std::string svg;
  for (int i = 0; i * step <= end; ++i) {
    svg += fmt::format(
        "<path class='rule' d='M{0:.1f} {1}V{2}'/><text x='{0:.1f}' y='{3}' "
        "text-anchor='middle'>{4:g} {5}</text>",
        box.left + (box.right - box.left) * i * step / end, box.top, box.bottom, box.bottom + 17,
        i * step, unit);
  }
  return svg;
}

// One figure of each point of a series.
struct Trace {
  std::string_view name;
  std::vector<double> values;
};

std::vector<Trace> traces_of(Metric metric, std::span<const Point> points) {
  std::vector<Trace> traces{{title_of(metric), {}},
                            {"the worst inside a point", {}},
                            {"p50", {}},
                            {"p99", {}},
                            {"max", {}}};
  for (const Point& point : points) {
    traces[0].values.push_back(point.value);
    if (points.front().worst) traces[1].values.push_back(point.worst.value_or(point.value));
    if (!point.percentiles) continue;
    traces[2].values.push_back(point.percentiles->p50);
    traces[3].values.push_back(point.percentiles->p99);
    traces[4].values.push_back(point.percentiles->max);
  }
  std::erase_if(traces, [&](const Trace& trace) { return trace.values.size() != points.size(); });
  return traces;
}

std::vector<double> values_of(std::span<const Strip> strips) {
  std::vector<double> values;
  for (const Strip& strip : strips) {
    values.insert(values.end(), {strip.extent.low, strip.extent.high});
    for (const Mark& mark : strip.marks) values.push_back(mark.value);
  }
  return values;
}

std::string strips_on(const LogAxis& axis, std::span<const Strip> strips,
                      const std::function<std::string(double)>& spell) {
  std::size_t longest = 0;
  for (const Strip& strip : strips) longest = std::max(longest, display_width(strip.label));

  // Short labels stand beside their strips, and long ones above.
  const bool beside = longest <= 26;
  const double pitch = beside ? 20 : 32;
  const Box box{beside ? std::max(32.0, 14 + kLetterWidth * static_cast<double>(longest)) : 32,
                kPlotWidth - 116, 2, 6 + pitch * static_cast<double>(strips.size())};
  const auto x = [&](double value) { return axis.place(value, box.left, box.right); };
  std::string svg = upright_rules(axis, box);
  double y = box.top - 8;
  for (const Strip& strip : strips) {
    y += pitch;
    svg += fmt::format("<path class='guide' d='M{} {}H{}'/>", box.left, y, box.right);
    svg += fmt::format(
        "\n<text class='ink' x='{}' y='{}'>{}</text><path class='bar' d='M{:.1f} {}H{:.1f}'/>"
        "<text x='{}' y='{}' text-anchor='end'>{}</text>",
        beside ? 0 : box.left, beside ? y + 4 : y - 9, escape_html(strip.label),
        x(strip.extent.low), y, x(strip.extent.high), kPlotWidth, y + 4, escape_html(strip.figure));
    for (std::size_t i = strip.marks.size(); i-- > 0;) {
      const Mark& mark = strip.marks[i];
      if (!is_plausible(mark.value)) continue;
      svg += fmt::format(
          "<circle class='c{}' cx='{:.1f}' cy='{}' r='3.5'><title>{}: {}</title></circle>", i,
          x(mark.value), y, mark.name, spell(mark.value));
    }
  }
  std::string keys;
  for (std::size_t i = 0; !strips.empty() && i < strips.front().marks.size(); ++i) {
    keys += legend_key(i, strips.front().marks[i].name);
  }
  return plot_with_legend(box.bottom + 24, svg, keys);
}

}  // namespace

std::string draw_curves(Metric metric, std::span<const Curve> curves) {
  std::vector<double> all_sizes;
  std::vector<double> all_figures;
  for (const Curve& curve : curves) {
    for (const auto& [size, point] : curve.points) {
      all_sizes.push_back(static_cast<double>(size));
      all_figures.push_back(point.value);
      if (!point.interval) continue;
      // A band that reaches towards zero must not flatten the lines.
      all_figures.push_back(std::max(point.interval->low, point.value / 2));
      all_figures.push_back(std::min(point.interval->high, point.value * 2));
    }
  }
  const LogAxis sizes = LogAxis::for_sizes(all_sizes);
  const LogAxis figures = LogAxis::for_figures(metric, all_figures);
  const Box box{76, kPlotWidth - 28, 10, 280};
  std::string svg = upright_rules(sizes, box) + level_rules(figures, box);
  std::string keys;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    svg += fmt::format("\n<g class='c{}'>{}</g>", i, draw_curve(curves[i], sizes, figures, box));
    keys += legend_key(i, curves[i].label);
  }
  return plot_with_legend(box.bottom + 24, svg, keys);
}

std::string draw_series(Metric metric, std::span<const Point> points) {
  const std::vector<Trace> traces = traces_of(metric, points);
  std::vector<double> all;
  for (const Trace& trace : traces) all.insert(all.end(), trace.values.begin(), trace.values.end());
  // A figure of zero lies on the lowest line, which must then be well below the others.
  if (std::ranges::count(all, 0) > 0) all.push_back(std::ranges::max(all) / 1000);
  const LogAxis figures = LogAxis::for_figures(metric, all);
  const Box box{76, kPlotWidth - 28, 10, 220};
  const double end_s = std::clamp(points.back().start_s + points.back().seconds, 1e-6, 1e12);
  const auto x = [&](double time_s) {
    return box.left + (box.right - box.left) * std::clamp(time_s / end_s, 0.0, 1.0);
  };

  std::string svg = time_rules(end_s, box) + level_rules(figures, box);
  std::string keys;
  for (std::size_t colour = 0; colour < traces.size(); ++colour) {
    std::string corners;
    for (std::size_t i = 0; i < points.size(); ++i) {
      corners += fmt::format("{0:.1f},{2:.1f} {1:.1f},{2:.1f} ", x(points[i].start_s),
                             x(points[i].start_s + points[i].seconds),
                             figures.place(traces[colour].values[i], box.bottom, box.top));
    }
    svg += fmt::format("\n<polyline class='c{}' points='{}'/>", colour, corners);
    keys += legend_key(colour, traces[colour].name);
  }
  return plot_with_legend(box.bottom + 24, svg, keys);
}

std::string draw_strips(Metric metric, std::span<const Strip> strips) {
  return strips_on(LogAxis::for_figures(metric, values_of(strips)), strips,
                   [metric](double value) { return format_figure(metric, value); });
}

std::string draw_ratios(std::span<const Strip> strips) {
  return strips_on(LogAxis::for_ratios(values_of(strips)), strips,
                   [](double value) { return fmt::format("{:.3f}", value); });
}

std::string frame(std::string_view title, std::string_view subtitle, std::string_view plot,
                  bool is_wide) {
  return fmt::format("<figure{}><figcaption><b>{}</b> {}</figcaption>{}</figure>\n",
                     is_wide ? " class='wide'" : "", escape_html(title), escape_html(subtitle),
                     plot);
}

}  // namespace perftest::output::html
