#include "core/statistics.h"

#include <array>
#include <cmath>
#include <limits>

namespace perftest {
namespace {

// The 97.5% point of Student's t. Past the table the approximation is within 0.3%.
double student_t(std::uint64_t degrees) {
  static constexpr std::array kTable{12.706, 4.303, 3.182, 2.776, 2.571,
                                     2.447,  2.365, 2.306, 2.262, 2.228};
  if (degrees <= kTable.size()) return kTable.at(degrees - 1);
  return 1.96 + 2.6 / static_cast<double>(degrees);
}

}  // namespace

void RunningMean::add(double value) {
  const double deviation = value - mean_;
  mean_ += deviation / static_cast<double>(++count_);
  squared_deviations_ += deviation * (value - mean_);
}

double RunningMean::relative_half_width() const {
  if (count_ < 2) return std::numeric_limits<double>::infinity();
  const auto count = static_cast<double>(count_);
  return student_t(count_ - 1) * std::sqrt(squared_deviations_ / (count - 1) / count) / mean_;
}

}  // namespace perftest
