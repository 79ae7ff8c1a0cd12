#include "app/builtin.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "config.h"
#include "host/topology.h"
#include "host/watchdog.h"
#include "transport/lsa/register.h"
#include "transport/mpi/register.h"
#include "transport/proxy/register.h"
#include "transport/shmem/register.h"
#include "transport/ucp/register.h"
#include "transport/uct/register.h"
#include "workload/collective/tests.h"
#include "workload/compute/tests.h"
#include "workload/transfer/tests.h"

#if HAVE_MPI
#include "bootstrap/mpi.h"
#endif
#if HAVE_SHMEM
#include "transport/shmem/runtime.h"
#endif

namespace perftest::app {

device::Registry builtin_registry() {
  device::Registry registry;
  registry.libraries["hwloc"] = host::hwloc_version();

  registry.inventory.backends.push_back({"cpu", "pinned host threads"});
  registry.add_gpu_module("cuda", "NVIDIA GPU kernels", "--with-cuda");
  registry.add_gpu_module("hip", "AMD GPU kernels", "--with-rocm");

  workload::add_transfer_tests(registry.inventory);
  workload::add_collective_tests(registry.inventory);
  workload::add_compute_tests(registry.inventory);

  // A transport whose library is missing is registered too, as absent. A batch file may name it:
  // those rows are skipped, where a misspelling is an error.
  lsa::add_to(registry);
  ucp::add_to(registry);
  proxy::add_to(registry);
  uct::add_to(registry);
  mpi::add_to(registry);
  shmem::add_to(registry);

  TransportInfo& automatic = registry.inventory.auto_transport;
  automatic.name = kAutoTransport;
  automatic.summary = "lsa on one host; else ucp, or on a GPU ibgda or proxy";
  automatic.lanes_copy = true;
  automatic.channels = ChannelSupport::on_gpu;
  automatic.tuning_variables = {"MORI_DISABLE_P2P"};
  return registry;
}

std::unique_ptr<bootstrap::Bootstrap> join_launched_job(
    [[maybe_unused]] const bootstrap::Launcher& launcher, [[maybe_unused]] const JobNeeds& config,
    [[maybe_unused]] std::chrono::nanoseconds timeout) {
#if HAVE_MPI
  // MPI shows no progress while it starts or ends, and takes seconds over that on a good day.
  timeout = std::max<std::chrono::nanoseconds>(timeout, std::chrono::seconds(10));
  const host::Watchdog watchdog(
      timeout, fmt::format("rank {} lost a peer in set-up: MPI did not start within {} (--timeout)",
                           launcher.rank, format_time(timeout)));
#if HAVE_SHMEM
  if (config.may_use_shmem) shmem::prepare_environment();
#endif
  auto job = bootstrap::join_mpi_job(launcher, config.threaded, timeout);
#if HAVE_SHMEM
  if (const std::uint64_t bytes = bootstrap::share_from_first_rank(config.symmetric_bytes)) {
    shmem::start(*job, bytes);
  }
#endif
  return job;
#else
  throw std::runtime_error(
      "started by mpirun or srun, but built without MPI, so the ranks cannot find each other; "
      "configure --with-mpi, or start a server and a client");
#endif
}

}  // namespace perftest::app
