// What a result ran: the key by which rows are matched, and the words for it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/record.h"

namespace perftest::analysis {

// Text by the key of a Field, or by "options." and the name of a tuning option.
using Settings = std::map<std::string, std::string, std::less<>>;

// All that makes the record's measurement differ from another. Usual values are left out.
Settings settings_of(const Record& record);

// Such as "warp level, 4 senders, -O 32". Omits the test, the transport and the size.
std::string spell_settings(const Settings& settings);

// The row's name if that is not its test's, then its settings.
std::string spell_variant(const std::string& name, const Settings& settings);

// Empty if the result has no size.
std::string spell_size(const Record& record);

// Joins the pieces that are not empty.
std::string join_present(std::vector<std::string> pieces, std::string_view separator = ", ");

}  // namespace perftest::analysis
