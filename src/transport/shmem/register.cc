#include "transport/shmem/register.h"

#include <array>

#include "config.h"

namespace perftest::shmem {
namespace {

constexpr Scope kAnyRow{[](const SpecBuilder& row) { return row.spec.transport == "shmem"; },
                        "transport shmem"};
constexpr Scope kPutPingPongs{
    [](const SpecBuilder& row) { return kAnyRow.includes(row) && row.is_put_ping_pong(); },
    "ping-pongs of puts on transport shmem"};

// clang-format off
constexpr std::array kOptions{
  Option{0, "wait-until", "", Topic::ping_pong,
         "on shmem, wait with shmem_wait_until instead of polling",
         &turn_on<&Spec::wait_until>, {}, kPutPingPongs},
  Option{0, "global", "", Topic::ping_pong,
         "on shmem, use symmetric static data instead of the heap",
         &turn_on<&Spec::global>, {}, kAnyRow},
};
// clang-format on

}  // namespace

void add_to(device::Registry& registry) {
  TransportInfo& info =
      registry.inventory.add_transport("shmem", "OpenSHMEM, under oshrun or mpirun");
  info.launcher = "oshrun";
  info.host_only = true;
  info.tuning_variables = {"OMPI_MCA_spml", "SHMEM_SYMMETRIC_"};
  registry.inventory.option_groups.push_back({kOptions});
#if HAVE_SHMEM
  add_routes(registry);
#else
  info.summary = "OpenSHMEM calls";
  info.absent = "built without OpenSHMEM; see --with-shmem";
#endif
}

}  // namespace perftest::shmem
