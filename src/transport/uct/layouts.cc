#include "transport/uct/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/errors.h"

namespace perftest::uct {
namespace {

struct Limits {
  std::uint64_t flag = 0;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::uint64_t elements = ~std::uint64_t{0};
};

Limits limits_of(const uct_iface_attr_t& attributes, Command command, DataLayout layout) {
  const auto& cap = attributes.cap;
  const auto among = [&](const auto& of, std::uint64_t shortly, std::uint64_t buffered,
                         std::uint64_t directly) -> Limits {
    if (layout == DataLayout::bcopy) return {buffered, 0, of.max_bcopy};
    if (layout == DataLayout::zcopy) return {directly, of.min_zcopy, of.max_zcopy, of.max_iov};
    if (command != Command::am)
      return {layout == DataLayout::short_form ? shortly : 0, 0, of.max_short};
    return {shortly, layout == DataLayout::short_form ? kShortHeaderBytes : 0, of.max_short};
  };
  if (command == Command::am) {
    return among(cap.am, UCT_IFACE_FLAG_AM_SHORT, UCT_IFACE_FLAG_AM_BCOPY, UCT_IFACE_FLAG_AM_ZCOPY);
  }
  if (command == Command::get) {
    return among(cap.get, UCT_IFACE_FLAG_GET_SHORT, UCT_IFACE_FLAG_GET_BCOPY,
                 UCT_IFACE_FLAG_GET_ZCOPY);
  }
  return among(cap.put, UCT_IFACE_FLAG_PUT_SHORT, UCT_IFACE_FLAG_PUT_BCOPY,
               UCT_IFACE_FLAG_PUT_ZCOPY);
}

// Why the header does not fit the layout; empty if it does.
std::string header_misfit(const uct_iface_attr_t& attributes,
                          const device::ConnectionConfig& config, DataLayout layout) {
  const std::optional<std::uint32_t> given = config.tuning.header_bytes;
  if (config.command != Command::am || !given) return {};
  if (layout == DataLayout::short_form && *given != kShortHeaderBytes)
    return "has an 8-byte header";
  const std::uint64_t room = std::min(config.lengths.front(), config.operation_bytes);
  if (*given > room) return "has its header inside the message's first element";
  if (layout == DataLayout::zcopy && *given > attributes.cap.am.max_hdr) {
    return fmt::format("takes a header of at most {} bytes", attributes.cap.am.max_hdr);
  }
  return {};
}

std::string misfit(const uct_iface_attr_t& attributes, const device::ConnectionConfig& config,
                   DataLayout layout) {
  const Limits limits = limits_of(attributes, config.command, layout);
  if ((attributes.cap.flags & limits.flag) == 0) return "is not supported for this operation";
  const bool listed = config.lengths.size() > 1 && !is_in(config.command, kPiecewise);
  const std::uint64_t bytes =
      listed ? std::accumulate(config.lengths.begin(), config.lengths.end(), std::uint64_t{0})
             : config.operation_bytes;
  if (bytes > limits.most) return fmt::format("takes at most {} bytes", limits.most);
  if (bytes < limits.least + (config.split ? 1 : 0) && limits.least > 0) {
    return fmt::format("takes at least {} bytes", limits.least);
  }
  if (listed && config.lengths.size() > limits.elements) {
    return fmt::format("takes at most {} elements", limits.elements);
  }
  return header_misfit(attributes, config, layout);
}

bool has_atomic(const uct_iface_attr_t& attributes, const device::ConnectionConfig& config) {
  const bool narrow = config.operation_bytes == 4;
  const auto& cap = attributes.cap;
  const std::uint64_t posts = narrow ? cap.atomic32.op_flags : cap.atomic64.op_flags;
  const std::uint64_t fetches = narrow ? cap.atomic32.fop_flags : cap.atomic64.fop_flags;
  const uct_atomic_op_t operation = config.command == Command::cswap  ? UCT_ATOMIC_OP_CSWAP
                                    : config.command == Command::swap ? UCT_ATOMIC_OP_SWAP
                                                                      : UCT_ATOMIC_OP_ADD;
  return ((config.command == Command::add ? posts : fetches) & UCS_BIT(operation)) != 0;
}

}  // namespace

DataLayout choose_layout(const uct_iface_attr_t& attributes,
                         const device::ConnectionConfig& config) {
  if (is_in(config.command, kAtomics)) {
    if (!has_atomic(attributes, config)) throw Unavailable("it has no such atomic operation");
    return DataLayout::short_form;
  }
  std::string reasons;
  for (const DataLayout layout :
       {DataLayout::short_form, DataLayout::short_iov, DataLayout::bcopy, DataLayout::zcopy}) {
    if (config.tuning.layout ? layout != *config.tuning.layout : layout == DataLayout::short_iov)
      continue;
    const std::string why = misfit(attributes, config, layout);
    if (why.empty()) return layout;
    reasons += fmt::format("{}-D {} {}", reasons.empty() ? "" : "; ",
                           kLayoutNames.at(static_cast<std::size_t>(layout)), why);
  }
  throw Unavailable(reasons);
}

DataLayout signal_layout(const uct_iface_attr_t& attributes) {
  for (const DataLayout layout : {DataLayout::short_form, DataLayout::bcopy, DataLayout::zcopy}) {
    if ((attributes.cap.flags & limits_of(attributes, Command::put, layout).flag) != 0)
      return layout;
  }
  throw Unavailable("it has no put");
}

}  // namespace perftest::uct
