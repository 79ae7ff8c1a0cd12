// What follows for one rank once a pair has agreed on a route: buffers, threads and CPUs.
#pragma once

#include <memory>

#include "host/locality.h"
#include "host/placement.h"
#include "workload/gpu_selection.h"
#include "workload/transfer/engine.h"

namespace perftest::workload {

// Both ranks work out alike whatever concerns them both.
class PairSetup {
 public:
  // `spec` is the resolved one. The arguments outlive this.
  PairSetup(const Setup& setup, const Spec& spec, const device::Route& route,
            const GpuSelection& gpu, const std::optional<GpuInfo>& peers_gpu);

  // Throws Unavailable if the buffers do not fit.
  void require_memory() const;

  // Allocates on the CPUs that will use the memory. The engine must not outlive this. `library` is
  // from Route::set_up_library, if the route has that.
  std::unique_ptr<Engine> make_engine(std::shared_ptr<void> library) const;

  // Whether a one-sided operation has arrived when the call that posts it returns.
  bool completes_at_once() const;

  // How long a library whose calls block may take over a window of data, on the slowest of
  // networks.
  std::chrono::nanoseconds silence_in_library() const;

  // Adds where this rank ran, and on the initiator the path and the notes that follow from that.
  void describe(Record& record, const Path& path) const;

 private:
  host::Locality locality_of(Role role) const;
  host::Placement place_threads() const;
  host::Demand demand_of(Role role, const HostInfo& side) const;
  bool helper_rests(Role role) const;
  device::ConnectionConfig config() const;
  const std::vector<unsigned>& own_cpus() const;
  std::uint64_t cache_bytes() const;
  bool target_polls() const;
  bool oversubscribed() const;
  bool on_one_machine() const;
  bool shares_memory() const;
  bool kernels_share_a_gpu() const;
  bool fits_issuers_cache() const;

  const Setup& setup_;
  const Spec& spec_;
  const device::Route& route_;
  const GpuSelection& gpu_;
  const std::optional<GpuInfo>& peers_gpu_;
  const HostInfo& own_;
  const HostInfo& peer_;
  Role role_;
  device::Layout layout_;
  host::Placement placement_;
};

}  // namespace perftest::workload
