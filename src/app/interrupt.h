// Ctrl-C and SIGTERM, as a flag.
#pragma once

#include <chrono>
#include <optional>

namespace perftest::app {

// From now on those signals set the flag. One that comes over a second after the first ends the
// process; sooner, it is taken for the same request, since launchers pass signals on.
void catch_interrupts();

bool interrupted();
std::optional<std::chrono::milliseconds> time_since_interrupt();

}  // namespace perftest::app
