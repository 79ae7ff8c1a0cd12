// What the flags of another tool, under --as, ask of that tool's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace perftest {

struct OsuStyle {
  std::string benchmark{};
  bool shows_rank_range = false;       // -f
  bool shows_percentiles = false;      // -z
  bool shows_validation = false;       // -c
  bool shows_message_rate = true;      // -R
  std::vector<std::uint64_t> sizes{};  // to print for each row, where they are not the rows' own
};

struct NcclStyle {
  // Whose time is printed. The order is that of the values of -a.
  enum class Average : std::uint8_t { rank_0, mean, least, most };

  Average average = Average::mean;
  std::string parameters{};  // for the first line
  // Lines that nccl-tests would print with a size of 0, and count in its mean bandwidth.
  std::size_t empty_lines = 0;
};

struct Imitation {
  std::string layout;  // the name of a format
  OsuStyle osu{};
  NcclStyle nccl{};
};

}  // namespace perftest
