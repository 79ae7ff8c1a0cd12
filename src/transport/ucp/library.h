// UCX's conventions as this program's: handles, errors, versions and logs. uct uses them too.
#pragma once

#include <ucs/type/status.h>
#include <ucs/type/thread_mode.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "core/tuning.h"

namespace perftest::ucp {

template <auto kRelease>
struct Releaser {
  void operator()(auto* handle) const { kRelease(handle); }
};

template <class Handle, auto kRelease>
using Owned = std::unique_ptr<Handle, Releaser<kRelease>>;

inline constexpr const char* kPassiveOverTcp =
    "-o: over TCP nothing moves unless the target calls progress; leave -o out";

// Throws "UCX cannot `action`" with the cause, unless the status is UCS_OK.
void require(ucs_status_t status, const std::string& action);

// The version of the library that is loaded, as UCP_VERSION() gives it.
unsigned running_version();

ucs_thread_mode_t thread_mode_for(ThreadMode mode);

// What one of UCX's print functions writes.
std::string capture(const std::function<void(std::FILE*)>& print);

// Closing a connection to a lost peer abandons its operations. UCX would warn of each, by the
// thousand, and bury the message that matters.
void silence_leak_warnings();

}  // namespace perftest::ucp
