#include "core/input.h"

#include <iconv.h>

#include <cstdint>
#include <cstdio>
#include <memory>

#include "core/errors.h"
#include "core/units.h"

namespace perftest {
namespace {

std::string read_stream(std::FILE* stream, const std::string& what,
                        const std::function<bool(std::string_view)>& enough) {
  std::string bytes;
  std::string piece(64 * kKiB, '\0');
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), stream)) {
    if (enough(bytes.append(piece, 0, count))) break;
  }
  if (std::ferror(stream) != 0) throw UsageError(describe_errno(what));
  return bytes;
}

}  // namespace

std::string read_input(const std::string& path, const std::string& what,
                       const std::function<bool(std::string_view)>& enough) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw UsageError(describe_errno(what));
  return read_stream(file.get(), what, enough);
}

std::string read_standard_input(const std::function<bool(std::string_view)>& enough) {
  return read_stream(stdin, "standard input", enough);
}

std::optional<std::string> decode_utf16(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  const auto is_ascii = [](char byte) {
    return byte == '\t' || byte == '\n' || byte == '\r' || (byte >= ' ' && byte <= '~');
  };
  const bool big = bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && is_ascii(bytes[1]));
  const bool little = bytes.starts_with("\xff\xfe") || (is_ascii(bytes[0]) && bytes[1] == 0);
  if (!big && !little) return {};

  iconv_t opened = ::iconv_open("UTF-8", big ? "UTF-16BE" : "UTF-16LE");
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw UsageError(describe_errno("cannot be converted from UTF-16"));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads the input
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  ::iconv(converter.get(), &in, &in_left, &out, &out_left);
  if (in_left > 0) throw UsageError("is not a text file, or is broken UTF-16; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace perftest
