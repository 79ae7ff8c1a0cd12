#include "app/builtin.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "config.h"
#include "host/topology.h"
#include "host/watchdog.h"
#include "transport/lsa/register.h"

#if HAVE_MPI
#include "bootstrap/mpi.h"
#include "transport/mpi/register.h"
#endif
#if HAVE_SHMEM
#include "transport/shmem/register.h"
#include "transport/shmem/runtime.h"
#endif
#if HAVE_UCX
#include "transport/proxy/register.h"
#include "transport/ucp/register.h"
#include "transport/uct/register.h"
#endif

namespace perftest::app {

device::Registry builtin_registry() {
  device::Registry registry;
  registry.libraries["hwloc"] = host::hwloc_version();

  registry.inventory.backends.push_back({"cpu", "pinned host threads"});
  registry.add_gpu_module("cuda", "NVIDIA GPU kernels", "--with-cuda");
  registry.add_gpu_module("hip", "AMD GPU kernels", "--with-rocm");

  // A batch file may name what is absent: those rows are skipped, where a misspelling is an error.
  [[maybe_unused]] auto& transports = registry.inventory.transports;
  lsa::add_to(registry);
#if HAVE_UCX
  ucp::add_to(registry);
  proxy::add_to(registry);
  uct::add_to(registry);
#else
  const std::string no_ucx = "built without UCX; see --with-ucx";
  transports.push_back({"ucp", "UCX's protocol layer", no_ucx});
  transports.push_back({"ibgda", "RDMA posted by the GPU", no_ucx});
  transports.push_back({"proxy", "queues that a host thread posts through UCP", no_ucx});
  transports.push_back({"uct", "UCX's transport layer", no_ucx});
#endif
#if HAVE_MPI
  mpi::add_to(registry);
#else
  transports.push_back({"mpi", "MPI-3 calls", "built without MPI; see --with-mpi"});
#endif
#if HAVE_SHMEM
  shmem::add_to(registry);
#else
  transports.push_back({"shmem", "OpenSHMEM calls", "built without OpenSHMEM; see --with-shmem"});
#endif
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
