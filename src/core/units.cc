#include "core/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <span>

#include "core/errors.h"
#include "core/text.h"

namespace perftest {
namespace {

struct Suffix {
  std::string_view text;
  std::uint64_t factor;
};

struct Grammar {
  std::string_view noun;
  std::string_view smallest_step;
  std::string_view examples;
  std::span<const Suffix> suffixes;
};

// digits x 10^exponent, kept in integers so that no value is rounded on its way in.
struct Decimal {
  std::uint64_t digits = 0;
  int exponent = 0;
};

[[noreturn]] void reject(const Grammar& grammar) {
  throw UsageError(fmt::format("not a {}; write it like {}", grammar.noun, grammar.examples));
}

std::uint64_t multiply(std::uint64_t left, std::uint64_t right) {
  std::uint64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product) ||
      product > static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max())) {
    throw UsageError("too large");
  }
  return product;
}

// Removes the number from the front of `text`.
Decimal take_decimal(std::string_view& text, const Grammar& grammar) {
  Decimal number;
  bool seen_digit = false;
  bool seen_point = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char letter = text.front();
    if (letter == '.' && !seen_point) {
      seen_point = true;
    } else if (letter >= '0' && letter <= '9') {
      number.digits = multiply(number.digits, 10) + static_cast<std::uint64_t>(letter - '0');
      number.exponent -= seen_point ? 1 : 0;
      seen_digit = true;
    } else {
      break;
    }
  }
  if (!seen_digit) reject(grammar);
  if (text.starts_with('e')) {
    text.remove_prefix(text.starts_with("e+") ? 2 : 1);
    std::int16_t exponent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), exponent);
    if (error != std::errc{}) reject(grammar);
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    number.exponent += exponent;
  }
  return number;
}

std::uint64_t parse(std::string_view given, const Grammar& grammar) {
  const std::string lower = lowercase(given);
  std::string_view text = lower;
  Decimal number = take_decimal(text, grammar);
  const auto suffix = std::find_if(grammar.suffixes.begin(), grammar.suffixes.end(),
                                   [&](const Suffix& known) { return known.text == text; });
  if (suffix == grammar.suffixes.end()) reject(grammar);

  std::uint64_t factor = suffix->factor;
  for (; number.exponent < 0; ++number.exponent) {
    const std::uint64_t shared = std::gcd(factor, std::uint64_t{10});
    if (number.digits % (10 / shared) != 0) {
      throw UsageError(fmt::format("not a whole number{}", grammar.smallest_step));
    }
    factor /= shared;
    number.digits /= 10 / shared;
  }
  for (; number.exponent > 0; --number.exponent) number.digits = multiply(number.digits, 10);
  return multiply(number.digits, factor);
}

// Four significant digits in the largest unit that keeps the value at 1 or more.
std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= step - 0.05 && unit + 1 != units.end(); ++unit) value /= step;
  const int decimals = value < 9.9995 ? 3 : value < 99.995 ? 2 : 1;
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  static constexpr std::array<Suffix, 11> kSuffixes{{{"", 1},
                                                     {"b", 1},
                                                     {"k", kKiB},
                                                     {"kb", kKiB},
                                                     {"kib", kKiB},
                                                     {"m", kMiB},
                                                     {"mb", kMiB},
                                                     {"mib", kMiB},
                                                     {"g", kGiB},
                                                     {"gb", kGiB},
                                                     {"gib", kGiB}}};
  return parse(text, {"size", " of bytes", "512, 4K, 2MiB or 1G", kSuffixes});
}

std::uint64_t parse_count(std::string_view text) {
  static constexpr std::array<Suffix, 4> kSuffixes{
      {{"", 1}, {"k", 1'000}, {"m", 1'000'000}, {"g", 1'000'000'000}}};
  return parse(text, {"count", "", "1000, 1e6 or 10k", kSuffixes});
}

std::chrono::nanoseconds parse_time(std::string_view text) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  static constexpr std::array<Suffix, 7> kSuffixes{{{"ns", 1},
                                                    {"us", 1'000},
                                                    {"ms", 1'000'000},
                                                    {"", kSecond},
                                                    {"s", kSecond},
                                                    {"m", 60 * kSecond},
                                                    {"h", 3600 * kSecond}}};
  const Grammar grammar{"time", " of nanoseconds", "500us, 250ms, 2s, 5m or 1h", kSuffixes};
  return std::chrono::nanoseconds(static_cast<std::int64_t>(parse(text, grammar)));
}

// Only here does letter case matter: B is a byte and b a bit.
double parse_bandwidth(std::string_view text) {
  const Grammar grammar{"rate", "", "25GB/s, 23GiB/s or 200Gb/s", {}};
  const Decimal number = take_decimal(text, grammar);
  double rate = static_cast<double>(number.digits) * std::pow(10.0, number.exponent);
  if (text.empty()) reject(grammar);

  const std::size_t power = std::string_view("kmgt").find(lowercase(text).front());
  if (power != std::string_view::npos) {
    const bool binary = text.substr(1).starts_with('i');
    text.remove_prefix(binary ? 2 : 1);
    rate *= std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(power + 1));
  }
  if (text == "b/s" || text == "bit/s" || text == "bps") {
    rate /= 8;
  } else if (text != "B/s" && text != "Bps") {
    reject(grammar);
  }
  if (!std::isfinite(rate)) throw UsageError("too large");
  return rate;
}

double parse_message_rate(std::string_view text) {
  const Grammar grammar{"rate", "", "500/s or 10k/s", {}};
  const Decimal number = take_decimal(text, grammar);
  const std::string unit = lowercase(text);
  double rate = static_cast<double>(number.digits) * std::pow(10.0, number.exponent);
  for (const std::string_view prefix : {"", "k", "m", "g"}) {
    for (const std::string_view noun : {"/s", "msg/s", "msgs/s", "pps", "hz"}) {
      if (unit == fmt::format("{}{}", prefix, noun) && std::isfinite(rate)) return rate;
    }
    rate *= 1000;
  }
  reject(grammar);
}

double parse_percentage(std::string_view text) {
  const Grammar grammar{"percentage", "", "50 or 99.9", {}};
  const Decimal number = take_decimal(text, grammar);
  if (!text.empty() && text != "%") reject(grammar);
  const auto digits = static_cast<double>(number.digits);
  const double scale = std::pow(10.0, std::abs(number.exponent));
  const double value = number.exponent < 0 ? digits / scale : digits * scale;
  if (std::isnan(value) || value > 100) throw UsageError("must be from 0 to 100");
  return value;
}

std::string format_size(std::uint64_t bytes) {
  for (const Suffix unit : {Suffix{"GiB", kGiB}, Suffix{"MiB", kMiB}, Suffix{"KiB", kKiB}}) {
    if (bytes > 0 && bytes % unit.factor == 0) {
      return fmt::format("{} {}", bytes / unit.factor, unit.text);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string format_rough_size(std::uint64_t bytes) {
  return scaled(static_cast<double>(bytes), 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
}

std::string format_time(Seconds time) {
  return scaled(time.count() * 1e9, 1000, {"ns", "us", "ms", "s"});
}

std::string format_bandwidth(double bytes_per_s) {
  return scaled(bytes_per_s, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
}

std::string format_bit_rate(double bytes_per_s) {
  return scaled(8 * bytes_per_s, 1000, {"b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"});
}

std::string format_rate(double per_s) { return scaled(per_s, 1000, {"/s", "k/s", "M/s", "G/s"}); }

std::string format_flop_rate(double flop_per_s) {
  return scaled(flop_per_s, 1000,
                {"flop/s", "kflop/s", "Mflop/s", "Gflop/s", "Tflop/s", "Pflop/s", "Eflop/s"});
}

}  // namespace perftest
