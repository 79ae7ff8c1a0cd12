// Two ranks in one process.
#pragma once

#include <array>
#include <memory>

#include "bootstrap/bootstrap.h"

namespace perftest::bootstrap {

// Ranks 0 and 1, for two threads. Destroying one is, to the other, the loss of its peer.
std::array<std::unique_ptr<Bootstrap>, 2> make_loopback();

// The only rank there is.
std::unique_ptr<Bootstrap> make_alone();

}  // namespace perftest::bootstrap
