#include "saved/encoding.h"

#include <array>
#include <cstdint>

namespace perftest::saved {
namespace {

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> kLeads{0x00, 0xc0, 0xe0, 0xf0};
  unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(kLeads.at(more) | (code >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3fU));
}

}  // namespace

std::optional<std::string> decode_utf16(std::string_view bytes) {
  if (bytes.size() < 2) return {};
  // JSON starts with an ASCII character, so the zero byte shows the order.
  const bool big = bytes.starts_with("\xfe\xff") || (bytes[0] == 0 && bytes[1] != 0);
  const bool little = bytes.starts_with("\xff\xfe") || (bytes[0] != 0 && bytes[1] == 0);
  if (!big && !little) return {};

  const std::size_t units = bytes.size() / 2;
  const auto unit = [&](std::size_t index) -> std::uint32_t {
    if (index >= units) return 0;
    const std::uint32_t first = static_cast<unsigned char>(bytes[2 * index]);
    const std::uint32_t second = static_cast<unsigned char>(bytes[2 * index + 1]);
    return big ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  text.reserve(units);
  for (std::size_t i = 0; i < units; ++i) {
    std::uint32_t code = unit(i);
    if ((code & 0xfc00U) == 0xd800U && (unit(i + 1) & 0xfc00U) == 0xdc00U) {
      code = 0x10000U + ((code & 0x3ffU) << 10U) + (unit(++i) & 0x3ffU);
    } else if ((code & 0xf800U) == 0xd800U) {
      code = 0xfffdU;
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace perftest::saved
