#include "support/wire.h"

#include <string>
#include <utility>

namespace perftest::test {

Wire::Wire(control::EventLoop& loop, std::array<host::FileDescriptor, 2> sockets) {
  for (std::size_t end = 0; end < 2; ++end) {
    ends_.at(end).emplace(
        loop, std::move(sockets.at(end)),
        [this, end](const control::Frame& frame) {
          if (passes(frame)) inject(1 - end, frame);
        },
        [this, end](const std::string& /*cause*/) { ends_.at(1 - end).value().finish_sending(); });
  }
}

}  // namespace perftest::test
