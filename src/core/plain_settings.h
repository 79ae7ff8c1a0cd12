// The settings that go from an option into the result as they are. A Spec and a Record both have
// them, and each has its entry in core/fields.cc.
#pragma once

#include <optional>

namespace perftest {

struct PlainSettings {
  bool split = false;
  bool bidir = false;
  bool reverse = false;
  bool self_endpoint = false;  // one thread is both sides, through an endpoint to itself
  bool fence = false;
  bool quiet_each = false;
  bool wait_until = false;
  bool global = false;
  bool in_place = false;
  bool pipelined = false;
  bool graph = false;
  bool with_counts = false;
  bool self_shaped = false;  // the level, -T and --split are found when the row runs
  // --rate gives one of these.
  std::optional<double> rate_bytes_per_s;
  std::optional<double> rate_messages_per_s;
};

}  // namespace perftest
