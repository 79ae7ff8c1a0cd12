// The allgather test, but for the calls that move its bytes.
#pragma once

#include <vector>

#include "device/threaded_work.h"
#include "host/pages.h"

namespace perftest::workload {

// One gathering is of every rank's count, and then of that many bytes from each.
class Allgather : public device::ThreadedWork {
 public:
  explicit Allgather(const device::WorkloadConfig& share);

  void reset(std::uint32_t thread, const device::GoOn& go_on) override;
  void run(std::uint32_t thread, const kernel::Stretch& stretch,
           const device::GoOn& go_on) override;
  void check(std::uint32_t thread, std::uint64_t iterations, const device::GoOn& go_on) override;
  std::optional<device::Samples> samples() const override;

 protected:
  // Gathers `times` times over, each rank's bytes after the previous rank's. May end early if
  // `go_on` says so, but need call it only in a long wait.
  virtual void gather(const std::byte* source, std::byte* all, std::uint64_t times,
                      const device::GoOn& go_on) = 0;

  const std::uint64_t bytes;
  const int rank;
  const int ranks;

 private:
  std::span<std::byte> part_of(int whose) const;

  host::Pages source_;
  host::Pages gathered_;
  std::vector<kernel::Histogram> histogram_{1};
  std::uint64_t sample_iterations_ = 1;
};

}  // namespace perftest::workload
