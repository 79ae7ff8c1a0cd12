// What both ranks decide about a row before anything is allocated.
#pragma once

#include <memory>

#include "run/context.h"
#include "run/equipment.h"
#include "run/placement.h"
#include "workload/transfer/engine.h"

namespace perftest::run {

class Link;

class Preparation {
 public:
  // Both ranks call it. Brings `spec`, which must outlive this, to what will really run. Throws
  // Unavailable if the row cannot.
  Preparation(Spec& spec, const Context& context, const Part& part, Equipment equipment,
              Link& link);

  // Allocates on the CPUs that will use the memory. The engine must not outlive this.
  workload::OwnedEngine make_engine(std::function<void()> keep_alive,
                                    device::ConnectionCache* cache) const;

  // For a new thread that calls the transport.
  void make_current() const;

  // How long a window of data may keep the ranks from hearing each other, on the slowest of
  // networks.
  std::chrono::nanoseconds silence_in_library() const;

  // Adds where the row ran, and the notes that follow from that.
  void describe(Result& result, const device::Path& path) const;

 private:
  const device::Route& agree_on_route(Spec& spec, Link& link);
  Demand demand_of(Role role) const;
  bool helper_rests(Role role) const;
  void require_memory() const;
  device::ConnectionConfig config() const;
  const std::vector<unsigned>& own_cpus() const;
  std::uint64_t cache_bytes() const;
  bool target_polls() const;
  bool oversubscribed() const;
  bool on_one_machine() const;
  bool shares_memory() const;
  bool kernels_share_a_gpu() const;
  bool fits_issuers_cache() const;

  const Spec& spec_;
  const Context& context_;
  const HostInfo& peer_;
  const Berth& berth_;
  Role role_;
  Equipment equipment_;
  std::optional<GpuInfo> peers_gpu_;
  const device::Route& route_;
  device::Layout layout_;
  Placement placement_;
};

}  // namespace perftest::run
