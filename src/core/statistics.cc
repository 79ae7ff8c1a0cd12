#include "core/statistics.h"

#include <array>
#include <cmath>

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

Segment sum_of(std::span<const Segment> segments) {
  Segment sum;
  for (const Segment& segment : segments) {
    sum.iterations += segment.iterations;
    sum.time += segment.time;
  }
  return sum;
}

// The time per iteration is a ratio of two sums. A segment's deviation is therefore its fraction of
// the time minus its fraction of the iterations.
std::optional<double> margin_of(std::span<const Segment> segments) {
  const Segment sum = sum_of(segments);
  if (segments.size() < 2 || sum.iterations == 0 || sum.time.count() <= 0) return std::nullopt;
  double squares = 0;
  for (const Segment& segment : segments) {
    const double deviation = segment.time / sum.time - static_cast<double>(segment.iterations) /
                                                           static_cast<double>(sum.iterations);
    squares += deviation * deviation;
  }
  const auto count = static_cast<double>(segments.size());
  return student_t(segments.size() - 1) * std::sqrt(squares * count / (count - 1));
}

void Segments::add(Segment segment) {
  constexpr std::size_t kMostKept = 512;
  if (segment.iterations == 0) return;
  if (segments_.size() == kMostKept) segments_ = joined(kMostKept / 2);
  segments_.push_back(segment);
  ++count_;
}

std::optional<double> Segments::margin() const {
  constexpr std::size_t kFewest = 3;
  constexpr std::size_t kMost = 8;
  const std::vector<Segment> few = joined(kMost);
  return few.size() < kFewest ? std::nullopt : margin_of(few);
}

// Cuts the run into `most` equal parts, and adds each segment to the part that holds its middle.
std::vector<Segment> Segments::joined(std::size_t most) const {
  const double share =
      static_cast<double>(sum_of(segments_).iterations) / static_cast<double>(most);
  std::vector<Segment> parts;
  double before = 0;
  double previous_part = -1;
  for (const Segment& segment : segments_) {
    const auto iterations = static_cast<double>(segment.iterations);
    const double part = std::floor((before + iterations / 2) / share);
    if (part != previous_part) parts.emplace_back();
    parts.back() = sum_of(std::array{parts.back(), segment});
    previous_part = part;
    before += iterations;
  }
  return parts;
}

}  // namespace perftest
