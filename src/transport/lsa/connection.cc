#include "transport/lsa/connection.h"

#include <stdexcept>

#include "host/pages.h"

namespace perftest::lsa {

Connection::Connection(const backend::Needs& needs)
    : needs_(needs),
      method_(choose_copy_method(needs.operation_bytes, needs.footprint_bytes,
                                 needs.last_cache_bytes, library_copy_streams())),
      local_(needs.local_bytes) {}

void Connection::connect(const backend::Address& peer) {
  if (peer.size() != 1) throw std::runtime_error("the peer sent a malformed lsa address");
  remote_.emplace(peer.front(), needs_.remote_bytes);
  host::prefault(remote_->bytes(), needs_.keep_alive);
  port_ = {memory(), remote_->bytes().data(), copy_function(method_)};
}

backend::Path Connection::path() const {
  return {"shared memory, " + describe(method_), method_ != CopyMethod::non_temporal};
}

}  // namespace perftest::lsa
