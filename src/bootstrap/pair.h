// A peer that is a child of this process.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.h"

namespace perftest::bootstrap {

// Forks, so call it before any thread starts. It returns twice: with rank 0 in the parent and rank
// 1 in the child. The child cannot outlive the parent or the parent's bootstrap.
std::unique_ptr<Bootstrap> fork_pair();

}  // namespace perftest::bootstrap
