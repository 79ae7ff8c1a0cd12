// A server: for one client, or with --keep-serving for one after another.
#pragma once

#include "app/invocation.h"
#include "control/token.h"
#include "core/errors.h"

namespace perftest::app {

// Reads the token in --token-file, if that option is given. Throws UsageError.
control::Token read_token(const Invocation& invocation);

ExitCode serve(const Invocation& invocation);

}  // namespace perftest::app
