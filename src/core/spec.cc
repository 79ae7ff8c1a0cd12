#include "core/spec.h"

namespace perftest {

std::string_view name_of(Verify verify) {
  switch (verify) {
    case Verify::last: return "last";
    case Verify::all: return "all";
    case Verify::off: return "off";
  }
  return {};
}

std::uint64_t share_bytes(const Spec& spec, std::uint32_t sender) {
  if (!spec.split) return spec.size_bytes;
  return spec.size_bytes / spec.senders + (sender < spec.size_bytes % spec.senders ? 1 : 0);
}

std::uint64_t iteration_bytes(const Spec& spec) {
  return spec.split ? spec.size_bytes : spec.size_bytes * spec.senders;
}

}  // namespace perftest
