// From what a Spec asks for to what will run it.
#pragma once

#include "backend/registry.h"
#include "core/spec.h"

namespace perftest::run {

struct Resolution {
  const backend::Route& route;
  const TransportInfo& transport;
};

// Replaces `auto` in the Spec and fills in the transport's defaults. Throws Unavailable, with the
// reason, if nothing can run it.
Resolution resolve(Spec& spec, const backend::Registry& registry, bool shares_memory);

}  // namespace perftest::run
