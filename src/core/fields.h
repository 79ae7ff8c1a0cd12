// The table of a result's keys, which drives JSON, its reader, CSV, the table and matching.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/record.h"

namespace perftest {

struct Field {
  // A member of Record. core/record_json.cc has the JSON form of each of these types.
  template <class... Types>
  using MemberOf = std::variant<Types Record::*...>;
  using Member =
      MemberOf<bool, std::string, RowStatus, std::optional<std::uint64_t>, std::optional<double>,
               std::optional<LatencyFigures>, std::optional<Interval>, std::optional<RankSummary>,
               std::optional<Straggler>, std::optional<Disturbance>, std::optional<Load>,
               std::vector<Point>, std::vector<int>, std::vector<std::uint64_t>,
               std::vector<double>, std::vector<std::string>, std::vector<std::vector<unsigned>>,
               std::vector<GpuInfo>, std::vector<RankFigure>, std::vector<Greeting>,
               std::vector<DeviceTraffic>, std::map<std::string, std::string>>;

  enum class Kind : std::uint8_t {
    setting,       // identifies the row: rows match only if they agree in it
    late_setting,  // the same, but a row that is not ok may have ended before it was decided
    context,       // where, when and how well the row ran
    figure         // was measured, so a skipped or failed row has none
  };

  // How text for people shows a setting. The unit of any other number is part of its key.
  enum class Unit : std::uint8_t { none, bytes, bytes_per_s, per_s };

  std::string_view key;
  Member member;
  Kind kind = Kind::context;
  Unit unit = Unit::none;
  // The default value of a setting, which text for people leaves out.
  std::string_view usual{};
  // The words for a setting in comparisons and reports, with {} for its value. Empty if those
  // have a column for the setting.
  std::string_view label{};
  // The same for the table's `mode` column.
  std::string_view mode{};
  // The place, from 1, among the CSV columns that follow those of the first release. A new field
  // takes the next number. The first release's columns have 0, and so does a key without a column.
  int added_column = 0;
  // For an object: its keys that get a CSV column each, with blanks between them.
  std::string_view column_parts{};

  bool identifies_row() const { return kind == Kind::setting || kind == Kind::late_setting; }
};

// In the order of a result's keys.
std::span<const Field> fields();

// Whether the key applies to the record.
bool has_value(const Field& field, const Record& record);

// The value of a text, a number, a list of counts or a load as people read it; "" for any other
// type. Nothing if the key does not apply, or has its usual value.
std::optional<std::string> unusual_value(const Field& field, const Record& record);

// A field's label or mode, with `value` in the place of {}.
std::string fill_in(std::string_view words, std::string_view value);

// A series stays, with the limits that it missed.
void clear_figures(Record& record);

}  // namespace perftest
