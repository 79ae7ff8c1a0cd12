#include "transport/mpi/register.h"

#include <array>

#include "config.h"

namespace perftest::mpi {
namespace {

void confirm_window(SpecBuilder& row, std::string_view /*value*/) {
  row.spec.tuning.confirms_window = true;
}

// Under --bidir, the peer's messages take the place of a reply.
bool can_confirm_window(const SpecBuilder& row) {
  return row.is_transfer_over("mpi") && row.is_stream() &&
         !(row.spec.bidir && row.spec.test->uses(kTwoSided));
}

constexpr Scope kMpiStreams{can_confirm_window,
                            "streams on transport mpi, except sends with --bidir"};

// clang-format off
constexpr std::array kOptions{
  Option{0, "confirm-window", "", Topic::senders,
         "on mpi, let each window arrive before the next starts, as OSU does",
         confirm_window, {}, kMpiStreams},
};
// clang-format on

}  // namespace

void add_to(device::Registry& registry) {
  TransportInfo& info = registry.inventory.add_transport(
      "mpi", "MPI-3 windows, messages and collectives, under mpirun");
  info.launcher = "mpirun";
  info.host_issues = true;
  info.tuning_variables = {"OMPI_MCA_btl",  "OMPI_MCA_pml",    "OMPI_MCA_mtl", "OMPI_MCA_osc",
                           "OMPI_MCA_coll", "OMPI_MCA_memory", "MPIR_CVAR_",   "FI_PROVIDER"};
  registry.inventory.option_groups.push_back({kOptions});
#if HAVE_MPI
  add_routes(registry);
#else
  info.summary = "MPI-3 calls";
  info.absent = "built without MPI; see --with-mpi";
#endif
}

}  // namespace perftest::mpi
