// The columns of the table for people.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/record.h"

namespace perftest::output {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string_view title;
  Align align;
  std::size_t width;
  std::function<std::string(const Record&)> cell;
};

// What follows a result's figures: its notes, and a missed limit.
std::string notes_of(const Record& record);

// Chooses the columns for a set of rows, leaving out those that would say nothing about any.
class ColumnChooser {
 public:
  explicit ColumnChooser(const Tests& tests);

  // The record may be planned or finished.
  void add(const Record& record, bool has_percentile);

  std::vector<Column> setting_columns() const;
  // As many as fit beside those in kLineColumns, by what matters to these rows. The cells are for
  // results that are ok.
  std::vector<Column> figure_columns(const System& system) const;

 private:
  struct Candidate {
    Column column;
    std::function<bool(const Record&)> is_needed_by;
    bool is_needed = false;
  };

  Tests tests_;
  std::vector<Candidate> settings_;
  bool has_transfers_ = false;
  bool has_latencies_ = false;  // as the headline of some row
  bool has_computations_ = false;
  bool has_percentile_ = false;
  bool has_bandwidth_ = false;
  bool has_bus_bandwidth_ = false;
  bool has_message_rate_ = false;
  bool has_flop_rate_ = false;
  bool has_streams_ = false;
  bool avoids_shared_memory_ = false;
};

}  // namespace perftest::output
