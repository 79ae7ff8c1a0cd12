// Writing and checking one sender's buffers, outside the timed region, in host or GPU memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "device/senders.h"
#include "workload/payload.h"

namespace perftest::workload {

class Buffers {
 public:
  // `go_on` is called every few megabytes; the work is dropped if it returns false.
  Buffers(const device::Assignment& assignment, std::uint32_t sender,
          const device::Connection& connection, std::function<bool()> go_on);

  void fill() const;
  void reset_signals() const;
  void reset_destination() const;

  // Throws if the final message of a run of `iterations`, or the count of messages, is wrong.
  void check(std::uint64_t iterations) const;

  // What the first destination starts with.
  std::int64_t first_word() const;

 private:
  void check_payload(std::uint64_t iterations) const;
  void check_counter(std::uint64_t iterations) const;
  void write(const Payload& payload, std::uint64_t offset, std::uint64_t bytes,
             std::uint64_t position) const;

  const Spec& spec_;
  const device::ConnectionConfig& config_;
  const device::Layout& layout_;
  Role role_;
  std::uint32_t sender_;
  kernel::Slice slice_;
  Payload own_;
  Payload peers_;
  std::byte* region_;
  std::byte* signals_;
  gpu::Device* device_;  // null if the region is host memory
  StagedMemory staged_;
  std::function<bool()> go_on_;
};

}  // namespace perftest::workload
