// The forms that option values take. Each parser throws UsageError with what is wrong.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/axes.h"
#include "core/errors.h"

namespace perftest {

std::uint32_t parse_bounded(std::string_view text, std::uint32_t least, std::uint32_t most);

// Keeps every product of a size, a window and a number of senders within 64 bits.
inline constexpr std::uint64_t kMaxMessageBytes = std::uint64_t{1} << 40U;

std::uint64_t parse_message_size(std::string_view text, std::uint64_t most = kMaxMessageBytes);

std::chrono::nanoseconds parse_positive_time(std::string_view text);

// The elements of one message: a size, "A,B,C" or "SIZE:COUNT".
std::vector<std::uint64_t> parse_pieces(std::string_view text);

// From `least` up to at most `most`. A factor, which is above 1, gives the nearest whole sizes,
// each once, and 1 after 0.
std::vector<std::uint64_t> sizes_by_step(std::uint64_t least, std::uint64_t most,
                                         std::uint64_t step);
std::vector<std::uint64_t> sizes_by_factor(std::uint64_t least, std::uint64_t most, double factor);

// "MIN:MAX[:FACTOR]", "MIN:MAX:+STEP" or "A,B,C".
std::vector<std::uint64_t> parse_sizes(std::string_view text);

// Numbers and ranges: "0,2,8-11".
std::vector<unsigned> parse_cpus(std::string_view text);

// Lists the values that a setter would have taken, which is how completion learns them.
class NoSuchChoice : public UsageError {
 public:
  NoSuchChoice(const std::string& what, std::vector<std::string> its_choices)
      : UsageError(what), choices(std::move(its_choices)) {}

  std::vector<std::string> choices;
};

// The index of `text` in `choices`, in any letter case.
std::size_t parse_choice(std::string_view text, const std::vector<std::string>& choices);

// The enumerator that `names` lists as `text`.
template <class Enumeration, class Names>
Enumeration parse_named(std::string_view text, const Names& names) {
  return static_cast<Enumeration>(parse_choice(text, {names.begin(), names.end()}));
}

Level parse_level(std::string_view text);

std::string non_empty(std::string_view text);

}  // namespace perftest
