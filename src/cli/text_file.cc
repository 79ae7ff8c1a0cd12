#include "cli/text_file.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "core/errors.h"
#include "core/input.h"
#include "core/units.h"

namespace perftest::cli {
namespace {

constexpr std::uint64_t kMaxFileBytes = 16 * kMiB;

std::string normalise(std::string_view text) {
  constexpr auto kReplacements =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\r\r\n", "\n"},
                                                                    {"\r\n", "\n"},
                                                                    {"\r", "\n"},
                                                                    {"\u00a0", " "},
                                                                    {"\u2009", " "},
                                                                    {"\u202f", " "},
                                                                    {"\u3000", " "},
                                                                    {"\u200b", ""},
                                                                    {"\ufeff", ""},
                                                                    {"\x1a", ""}});
  std::string plain;
  while (!text.empty()) {
    if (text.front() >= ' ' && text.front() <= '~') {
      plain += text.front();
      text.remove_prefix(1);
      continue;
    }
    std::pair step{text.substr(0, 1), text.substr(0, 1)};
    for (const auto& replacement : kReplacements) {
      if (text.starts_with(replacement.first)) {
        step = replacement;
        break;
      }
    }
    plain += step.second;
    text.remove_prefix(step.first.size());
  }
  return plain;
}

}  // namespace

std::string read_text_file(const std::string& path) {
  const std::string bytes = read_input(
      path, "-b " + path, [](std::string_view so_far) { return so_far.size() > kMaxFileBytes; });
  if (bytes.size() > kMaxFileBytes) {
    throw UsageError(
        fmt::format("-b {}: a batch file has at most {}", path, format_size(kMaxFileBytes)));
  }
  return decode_text(bytes, path);
}

std::string decode_text(std::string_view bytes, const std::string& path) {
  try {
    const std::optional<std::string> decoded = decode_utf16(bytes);
    const std::string_view text = decoded ? *decoded : bytes;
    if (text.find('\0') != std::string_view::npos)
      throw UsageError("is not a text file; save it as UTF-8");
    return normalise(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("-b {}: {}", path, error.what()));
  }
}

}  // namespace perftest::cli
