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

Batch sum_of(std::span<const Batch> batches) {
  Batch sum;
  for (const Batch& batch : batches) {
    sum.iterations += batch.iterations;
    sum.time += batch.time;
  }
  return sum;
}

// The pace is a ratio of two sums, so each batch deviates by its time less its due.
std::optional<double> margin_of(std::span<const Batch> batches) {
  const Batch sum = sum_of(batches);
  if (batches.size() < 2 || sum.iterations == 0 || sum.time.count() <= 0) return std::nullopt;
  double squares = 0;
  for (const Batch& batch : batches) {
    const double deviation = batch.time / sum.time - static_cast<double>(batch.iterations) /
                                                         static_cast<double>(sum.iterations);
    squares += deviation * deviation;
  }
  const auto count = static_cast<double>(batches.size());
  return student_t(batches.size() - 1) * std::sqrt(squares * count / (count - 1));
}

void Batches::add(Batch batch) {
  constexpr std::size_t kMostKept = 512;
  if (batch.iterations == 0) return;
  if (batches_.size() == kMostKept) batches_ = joined(kMostKept / 2);
  batches_.push_back(batch);
  ++count_;
}

std::optional<double> Batches::margin() const {
  constexpr std::size_t kFewest = 3;
  constexpr std::size_t kMost = 8;
  const std::vector<Batch> few = joined(kMost);
  return few.size() < kFewest ? std::nullopt : margin_of(few);
}

// Each batch goes to the part of the run in which its middle lies.
std::vector<Batch> Batches::joined(std::size_t most) const {
  const double share = static_cast<double>(sum_of(batches_).iterations) / static_cast<double>(most);
  std::vector<Batch> parts;
  double before = 0;
  double previous_part = -1;
  for (const Batch& batch : batches_) {
    const auto iterations = static_cast<double>(batch.iterations);
    const double part = std::floor((before + iterations / 2) / share);
    if (part != previous_part) parts.emplace_back();
    parts.back() = sum_of(std::array{parts.back(), batch});
    previous_part = part;
    before += iterations;
  }
  return parts;
}

}  // namespace perftest
