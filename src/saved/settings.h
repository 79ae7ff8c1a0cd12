// What a row ran: the form in which rows are told apart, and the words for it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "saved/document.h"

namespace perftest::saved {

// The keys of Settings are those of a result, and this followed by each key of its `options`.
inline constexpr std::string_view kOptionPrefix = "options.";

// Leaves what makes one measurement differ from another, and adds the ranks.
void normalise_settings(Settings& settings, const std::vector<std::uint64_t>& ranks);

// Such as "warp level, 4 senders, -O 32". Omits the test, the transport, the size and the usual.
std::string spell_settings(const Settings& settings);

// The row's name if that is not its test's, then its settings.
std::string spell_variant(const std::string& name, const Settings& settings);

// Empty if the row has no size.
std::string spell_size(const Row& row);

// Such as "0-3,8".
std::string spell_ranges(std::vector<std::uint64_t> numbers);

// Joins those that are not empty.
std::string join_present(std::vector<std::string> pieces, std::string_view separator = ", ");

}  // namespace perftest::saved
