// Writing and checking one sender's buffers in host memory, outside the timed region.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "backend/layout.h"
#include "backend/payload.h"

namespace perftest::cpu {

class Buffers {
 public:
  // `go_on` is called every few megabytes; the work is dropped if it returns false.
  Buffers(const backend::Layout& layout, Role role, std::uint32_t sender, std::byte* region,
          std::function<bool()> go_on);

  void fill() const;
  void reset() const;

  // The first wrong byte in the final message of a run of `iterations`.
  std::optional<std::uint64_t> check(std::uint64_t iterations) const;

 private:
  void write(const backend::Payload& payload, std::uint64_t offset, std::uint64_t bytes,
             std::uint64_t position) const;

  const backend::Layout& layout_;
  Role role_;
  kernel::Slice slice_;
  backend::Payload own_;
  backend::Payload peers_;
  std::byte* region_;
  std::function<bool()> go_on_;
};

}  // namespace perftest::cpu
