#include "core/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"

namespace perftest {
namespace {

std::uint64_t at_most(std::uint64_t bytes, std::uint64_t most = kMaxMessageBytes) {
  if (bytes > most) throw UsageError("must be at most " + format_size(most));
  return bytes;
}

std::vector<std::uint64_t> parse_size_list(std::string_view text) {
  std::vector<std::uint64_t> sizes;
  for (const std::string_view piece : split(text, ',')) {
    if (piece.empty() && !text.empty()) throw UsageError("the list has an empty entry");
    sizes.push_back(parse_message_size(piece));
  }
  return sizes;
}

// A count, or a fraction such as 1.5.
double parse_factor(std::string_view text) {
  const bool is_fraction = text.find('.') != std::string_view::npos &&
                           text.find_first_not_of("0123456789.") == std::string_view::npos;
  double factor = 0;
  if (!is_fraction) {
    factor = static_cast<double>(parse_count(text));
  } else if (std::from_chars(text.begin(), text.end(), factor).ptr != text.end()) {
    throw UsageError("not a FACTOR; write it like 2 or 1.5");
  }
  if (factor < 1.001) throw UsageError("FACTOR must be at least 1.001; +STEP adds bytes instead");
  return factor;
}

}  // namespace

std::vector<std::uint64_t> sizes_by_step(std::uint64_t least, std::uint64_t most,
                                         std::uint64_t step) {
  constexpr std::uint64_t kMostSizes = 100'000;
  if (step == 0) throw UsageError("the step must be at least 1 byte");
  if ((most - least) / step >= kMostSizes) {
    throw UsageError(fmt::format("that is more than {} sizes; take a larger step", kMostSizes));
  }
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = least; size <= most; size += step) sizes.push_back(size);
  return sizes;
}

std::vector<std::uint64_t> sizes_by_factor(std::uint64_t least, std::uint64_t most, double factor) {
  std::vector<std::uint64_t> sizes{least};
  for (double exact = std::max(static_cast<double>(least), 1.0);
       std::round(exact) <= static_cast<double>(most);) {
    const auto size = static_cast<std::uint64_t>(std::round(exact));
    if (size > sizes.back()) sizes.push_back(size);
    exact *= factor;
  }
  return sizes;
}

std::uint32_t parse_bounded(std::string_view text, std::uint32_t least, std::uint32_t most) {
  const std::uint64_t value = parse_count(text);
  if (value < least || value > most) {
    throw UsageError(fmt::format("must be from {} to {}", least, most));
  }
  return static_cast<std::uint32_t>(value);
}

std::uint64_t parse_message_size(std::string_view text, std::uint64_t most) {
  return at_most(parse_size(text), most);
}

std::chrono::nanoseconds parse_positive_time(std::string_view text) {
  const std::chrono::nanoseconds time = parse_time(text);
  if (time.count() == 0) throw UsageError("must be more than zero");
  if (time > std::chrono::years(10)) throw UsageError("must be at most ten years");
  return time;
}

std::vector<std::uint64_t> parse_pieces(std::string_view text) {
  constexpr std::uint32_t kMaxPieces = 4096;
  const std::vector<std::string_view> parts = split(text, ':');
  std::vector<std::uint64_t> pieces = parse_size_list(parts[0]);
  if (parts.size() > 1) {
    if (parts.size() > 2 || pieces.size() > 1) throw UsageError("write it as A,B,C or SIZE:COUNT");
    const std::uint64_t count = parse_count(parts[1]);
    if (count == 0 || count > kMaxPieces) {
      throw UsageError(
          fmt::format("COUNT must be from 1 to {}; for a range use --sizes", kMaxPieces));
    }
    pieces.assign(count, std::uint64_t{pieces.front()});
  }
  if (pieces.size() > kMaxPieces) {
    throw UsageError(fmt::format("a message has at most {} elements", kMaxPieces));
  }
  if (pieces.size() > 1 && std::count(pieces.begin(), pieces.end(), 0) > 0) {
    throw UsageError("an element has at least 1 byte");
  }
  at_most(std::accumulate(pieces.begin(), pieces.end(), std::uint64_t{0}));
  return pieces;
}

std::vector<std::uint64_t> parse_sizes(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() == 1) return parse_size_list(text);
  if (parts.size() > 3) throw UsageError("write it as MIN:MAX[:FACTOR], MIN:MAX:+STEP or A,B,C");

  const std::uint64_t least = parse_message_size(parts[0]);
  const std::uint64_t most = parse_message_size(parts[1]);
  if (least > most) throw UsageError("MIN is larger than MAX");
  const std::string_view step = parts.size() == 3 ? parts[2] : "2";
  if (step.starts_with('+')) return sizes_by_step(least, most, parse_message_size(step.substr(1)));
  return sizes_by_factor(least, most, parse_factor(step));
}

std::vector<unsigned> parse_cpus(std::string_view text) {
  constexpr std::uint32_t kHighestCpu = 65535;
  std::vector<unsigned> cpus;
  for (const std::string_view piece : split(text, ',')) {
    const std::vector<std::string_view> ends = split(piece, '-');
    if (ends.size() > 2 || piece.find_first_not_of("0123456789-") != std::string_view::npos ||
        ends.front().empty() || ends.back().empty()) {
      throw UsageError("not a list of CPUs; write it like 0,1 or 0-3,8");
    }
    const unsigned first = parse_bounded(ends.front(), 0, kHighestCpu);
    const unsigned last = parse_bounded(ends.back(), first, kHighestCpu);
    if (cpus.size() + (last - first) > kHighestCpu) throw UsageError("the list is too long");
    for (unsigned cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), lowercase(text));
  if (found == choices.end()) throw NoSuchChoice("must be one of " + join(choices, ", "), choices);
  return static_cast<std::size_t>(found - choices.begin());
}

Level parse_level(std::string_view text) {
  if (lowercase(text) == "grid") {
    throw UsageError(
        "grid level is not supported; for one message shared by all blocks use -L block --split");
  }
  return static_cast<Level>(parse_choice(text, {PERF_LEVELS(PERF_NAME, )}));
}

std::string non_empty(std::string_view text) {
  if (text.empty()) throw UsageError("must not be empty");
  return std::string(text);
}

}  // namespace perftest
