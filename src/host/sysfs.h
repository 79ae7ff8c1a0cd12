// Reads the files and folders in which Linux describes devices. Any of them may be absent.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace perftest::host {

// Empty if the file is missing, or the driver refuses to be read.
inline std::string first_line_of(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

template <class Number>
std::optional<Number> number_in(const std::filesystem::path& file) {
  Number number{};
  if (std::istringstream(first_line_of(file)) >> number) return number;
  return {};
}

// Lists only the entries that can be read, because a device may go away meanwhile.
inline std::vector<std::filesystem::path> sorted_entries_of(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    entries.push_back(each->path());
  }
  std::ranges::sort(entries);
  return entries;
}

}  // namespace perftest::host
