#include "cli/text_file.h"

#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>

#include "core/errors.h"
#include "core/units.h"

namespace perftest::cli {
namespace {

constexpr std::uint64_t kMaxFileBytes = 16 * kMiB;

std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw UsageError(describe_errno("-b " + path));
  std::string bytes;
  std::array<char, 4096> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece.data(), count);
    if (bytes.size() > kMaxFileBytes) {
      throw UsageError(
          fmt::format("-b {}: a batch file has at most {}", path, format_size(kMaxFileBytes)));
    }
  }
  if (std::ferror(file.get()) != 0) throw UsageError(describe_errno("-b " + path));
  return bytes;
}

std::string from_utf16(std::string bytes, const std::string& path) {
  iconv_t opened = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw UsageError(describe_errno("-b " + path + ": cannot convert from UTF-16"));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0) throw UsageError("-b " + path + ": broken UTF-16; save the file as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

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

std::string read_text_file(const std::string& path) { return decode_text(read_bytes(path), path); }

std::string decode_text(std::string text, const std::string& path) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(text, path);
  if (text.find('\0') != std::string::npos) {
    throw UsageError("-b " + path + ": not a text file; save it as UTF-8");
  }
  return normalise(text);
}

}  // namespace perftest::cli
