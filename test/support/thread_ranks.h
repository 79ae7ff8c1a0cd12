// Any number of ranks as threads of the test.
#pragma once

#include <memory>
#include <vector>

#include "bootstrap/bootstrap.h"

namespace perftest::test {

// By rank. Destroying one is, to the others, the loss of that rank.
std::vector<std::unique_ptr<bootstrap::Bootstrap>> make_thread_ranks(int size);

}  // namespace perftest::test
