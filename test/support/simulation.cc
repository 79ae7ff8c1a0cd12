#include "support/simulation.h"

namespace perftest::test {

Simulation::Simulation() : registry(registry_with(network)) {
  registry.gpus["cuda"] = [this]() -> gpu::Runtime& { return cuda; };
  registry.gpus["hip"] = [this]() -> gpu::Runtime& { return hip; };
  use_ucx_model(registry, ucx);
}

}  // namespace perftest::test
