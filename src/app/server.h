// A server: for one client, or with --keep-serving for one after another.
#pragma once

#include "app/invocation.h"
#include "control/token.h"
#include "core/errors.h"

namespace perftest::app {

// That of --token-file, if there is one. Throws UsageError.
control::Token read_token(const Invocation& invocation);

ExitCode serve(const Invocation& invocation);

}  // namespace perftest::app
