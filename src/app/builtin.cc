#include "app/builtin.h"

#include <stdexcept>

#include "config.h"
#include "host/topology.h"
#include "transport/lsa/register.h"

#if HAVE_MPI
#include "bootstrap/mpi.h"
#endif
#if HAVE_UCX
#include "transport/proxy/register.h"
#include "transport/ucp/register.h"
#endif

namespace perftest::app {

backend::Registry builtin_registry() {
  backend::Registry registry;
  registry.libraries["hwloc"] = host::hwloc_version();
#if HAVE_MPI
  registry.libraries["mpi"] = bootstrap::mpi_version();
#endif

  registry.inventory.backends = {
      {"cpu", "pinned host threads"}, {"cuda", "NVIDIA GPU kernels"}, {"hip", "AMD GPU kernels"}};
  registry.gpus["cuda"] = gpu::module_on_demand("cuda", "--with-cuda");
  registry.gpus["hip"] = gpu::module_on_demand("hip", "--with-rocm");

  // A batch file may name what is absent: those rows are skipped, where a misspelling is an error.
  auto& transports = registry.inventory.transports;
  lsa::add_to(registry);
#if HAVE_UCX
  ucp::add_to(registry);
  proxy::add_to(registry);
#else
  const std::string no_ucx = "built without UCX; see --with-ucx";
  transports.push_back({"ucp", "UCX's protocol layer", no_ucx});
  transports.push_back({"ibgda", "RDMA posted by the GPU", no_ucx});
  transports.push_back({"proxy", "queues that a host thread posts through UCP", no_ucx});
#endif
  const std::string not_in_release = "not in this release";
  transports.push_back({"uct", "UCX's transport layer", not_in_release});
  transports.push_back({"mpi", "MPI-3 calls", not_in_release});
  transports.push_back({"shmem", "OpenSHMEM calls", not_in_release});
  return registry;
}

std::unique_ptr<bootstrap::Bootstrap> join_launched_job(
    [[maybe_unused]] const bootstrap::Launcher& launcher) {
#if HAVE_MPI
  return bootstrap::join_mpi_job(launcher);
#else
  throw std::runtime_error(
      "started by mpirun or srun, but built without MPI, so the ranks cannot find each other; "
      "configure --with-mpi, or start a server and a client");
#endif
}

}  // namespace perftest::app
