// UCT's puts, gets and atomics, as a kernel::OneSidedPort.
#pragma once

#include "transport/uct/port_base.h"

namespace perftest::uct {

struct RmaPort : PortBase {
  using Transfer = kernel::Transfer;

  std::uint64_t remote;
  uct_rkey_t key;
  DataLayout signal_layout;
  std::uint64_t* signal_values;  // registered, and one for each request
  Request* first_request = nullptr;

  Status attach(const auto& /*group*/, std::uint32_t /*sender*/, Request* requests,
                bool /*fetches*/) {
    first_request = requests;
    return Status::ok;
  }

  Status put(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    std::byte* source = local + transfer.local;
    if (layout != DataLayout::zcopy)
      return put_copy(layout, {source, transfer.bytes}, transfer.remote);
    return put_list(fill_list(source, transfer.bytes, config->starts), transfer.remote, request);
  }

  Status get(const auto& /*group*/, Transfer transfer, Request& request, bool /*closes*/) const {
    std::byte* destination = local + transfer.local;
    const std::uint64_t from = remote + transfer.remote;
    if (layout == DataLayout::short_form) {
      return translate(uct_ep_get_short(endpoint, destination,
                                        static_cast<unsigned>(transfer.bytes), from, key));
    }
    return track(request, [&](uct_completion_t* completion) {
      if (layout == DataLayout::zcopy) {
        const std::size_t count = fill_list(destination, transfer.bytes, config->landings);
        return uct_ep_get_zcopy(endpoint, list, count, from, key, completion);
      }
      const auto unpack = [](void* to, const void* data, std::size_t bytes) {
        std::memcpy(to, data, bytes);
      };
      return uct_ep_get_bcopy(endpoint, unpack, destination, transfer.bytes, from, key, completion);
    });
  }

  Status put_flagged(const auto& group, Transfer transfer, Request& request) const {
    return put(group, transfer, request, true);
  }

  Status signal(const auto& /*group*/, kernel::Count count, Request& request) const {
    std::uint64_t* value = signal_values + (&request - first_request);
    *value = count.value;
    if (signal_layout != DataLayout::zcopy) {
      return put_copy(signal_layout, std::as_bytes(std::span(value, 1)), count.remote);
    }
    list[0] = {value, sizeof *value, registration, 0, 1};
    return put_list(1, count.remote, request);
  }

  Status increment(const auto& group, kernel::Count count, Request& request,
                   bool /*closes*/) const {
    return signal(group, count, request);
  }

  template <Command kCommand>
  Status atomic(const auto& /*group*/, kernel::Atomic atomic, Request& request,
                bool /*closes*/) const {
    constexpr uct_atomic_op_t kOperation =
        kCommand == Command::swap ? UCT_ATOMIC_OP_SWAP : UCT_ATOMIC_OP_ADD;
    kernel::Operands& with = *atomic.operands;
    const std::uint64_t word = remote + atomic.remote;
    const bool wide = atomic.bytes == sizeof with.value.wide;
    if constexpr (kCommand == Command::add) {
      return translate(
          wide ? uct_ep_atomic64_post(endpoint, kOperation, with.value.wide, word, key)
               : uct_ep_atomic32_post(endpoint, kOperation, with.value.narrow, word, key));
    } else if constexpr (kCommand == Command::cswap) {
      return track(request, [&](uct_completion_t* completion) {
        return wide ? uct_ep_atomic_cswap64(endpoint, with.expected.wide, with.value.wide, word,
                                            key, &with.fetched.wide, completion)
                    : uct_ep_atomic_cswap32(endpoint, with.expected.narrow, with.value.narrow, word,
                                            key, &with.fetched.narrow, completion);
      });
    } else {
      return track(request, [&](uct_completion_t* completion) {
        return wide ? uct_ep_atomic64_fetch(endpoint, kOperation, with.value.wide,
                                            &with.fetched.wide, word, key, completion)
                    : uct_ep_atomic32_fetch(endpoint, kOperation, with.value.narrow,
                                            &with.fetched.narrow, word, key, completion);
      });
    }
  }

  Status fence(const auto& /*group*/) const { return translate(uct_ep_fence(endpoint, 0)); }

  Status flush(const auto& /*group*/, Request& request) const {
    return track(request, [&](uct_completion_t* completion) {
      return uct_ep_flush(endpoint, 0, completion);
    });
  }

 private:
  Status put_copy(DataLayout how, std::span<const std::byte> source, std::uint64_t offset) const {
    if (how == DataLayout::short_form) {
      return translate(uct_ep_put_short(
          endpoint, source.data(), static_cast<unsigned>(source.size()), remote + offset, key));
    }
    return translate_length(uct_ep_put_bcopy(endpoint, pack, &source, remote + offset, key));
  }

  Status put_list(std::size_t count, std::uint64_t offset, Request& request) const {
    return track(request, [&](uct_completion_t* completion) {
      return uct_ep_put_zcopy(endpoint, list, count, remote + offset, key, completion);
    });
  }
};

}  // namespace perftest::uct
