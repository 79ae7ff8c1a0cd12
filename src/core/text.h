// String helpers that the parsers and printers share.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perftest {

std::string lowercase(std::string_view text);

bool starts_with_any(std::string_view text, std::span<const std::string_view> starts);

// Keeps empty pieces, so that "a,,b" can be reported as a mistake.
std::vector<std::string_view> split(std::string_view text, char separator);

// Whether a list such as UCX_TLS leaves one kind of protocol in use. The kind as a whole goes by
// one of `aliases`, and the names of its members start with one of `members`. A list that starts
// with ^ names those to leave out.
bool list_allows(std::string_view list, std::initializer_list<std::string_view> aliases,
                 std::initializer_list<std::string_view> members = {});

std::string join(std::span<const std::string> pieces, std::string_view separator);

// Such as "a, b and c", or with more than `most` names "a, b and 5 more".
std::string list_names(std::span<const std::string> names, std::size_t most = 8);

// Such as "1 host" or "2 hosts".
std::string count_of(std::size_t count, std::string_view noun);

// A host's name without its domain.
inline std::string short_name_of(const std::string& host) { return host.substr(0, host.find('.')); }

// One word if both ranks have the same, else both with a comma between.
std::string per_side(std::string_view initiator, std::string_view target);

// The candidate that starts with `word`, else the one that the fewest edits make of it. Empty
// if that takes more than one edit for four letters.
std::string nearest(std::string_view word, std::span<const std::string> candidates);
// Such as "; the nearest is put_bw", or empty.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

// Replaces control characters, which could drive a terminal, with '?'.
std::string printable(std::string_view text);

// The columns that UTF-8 text takes on a terminal.
std::size_t display_width(std::string_view text);

// With spaces up to `width` columns, after the text or before it.
std::string pad(std::string text, std::size_t width, bool to_the_right);

// The widest line of text for people.
inline constexpr std::size_t kLineColumns = 100;

// `start` and then `text`, broken at spaces into lines of at most kLineColumns, each with its
// newline. The later lines are indented as far as `start` is wide, and by at least 2.
std::string wrap(std::string_view start, std::string_view text);

// The present time in UTC, as ISO 8601.
std::string utc_now();

// Without the spaces at its end.
std::string trim_end(std::string text);

}  // namespace perftest
