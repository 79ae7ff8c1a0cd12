// What each command posts for one message. A new command is a line in core/axes.h and a
// specialisation here.
#pragma once

#include "core/axes.h"
#include "kernel/cursor.h"

namespace perftest::kernel {

template <Command kCommand>
struct Operation;

template <>
struct Operation<Command::put> {
  // Data lands at the target, where only a flush or an answer shows that it has arrived.
  static constexpr bool kPushes = true;

  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return sender.port.put(sender.group, cursor.outgoing(), request, closes);
  }
};

template <>
struct Operation<Command::get> {
  static constexpr bool kPushes = false;

  template <class S>
  PERF_FN static Status post(S& sender, const Cursor& cursor, typename S::Request& request,
                             bool closes) {
    return sender.port.get(sender.group, cursor.incoming(), request, closes);
  }
};

}  // namespace perftest::kernel
