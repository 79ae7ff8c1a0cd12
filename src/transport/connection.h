// The host half of a transport: one registered region on each rank, and a path between them for
// each sender. The other half is a kernel::Port.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace perftest::transport {

// Thrown from inside a library that has given up. Its connection can be neither used nor closed.
class Wrecked : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Needs {
  std::uint64_t local_bytes = 0;  // the size of this rank's region
  std::uint64_t remote_bytes = 0;
  std::uint32_t senders = 1;
  std::uint64_t remote_sender_bytes = 0;  // sender i touches only the i-th part of this size
  std::uint64_t operation_bytes = 0;
  std::uint64_t footprint_bytes = 0;  // sources and destinations that one rank's senders touch
  std::uint64_t last_cache_bytes = 0;
  bool shares_memory = false;                           // the ranks can map each other's memory
  bool disable_p2p = false;                             // but should not
  std::map<std::string, std::string> peer_environment;  // the variables that tune transports
  // To be called between the steps of a slow set-up. It throws if there is no point in going on.
  std::function<void()> keep_alive;
};

// What the peer needs in order to connect, as opaque byte strings.
using Address = std::vector<std::string>;

struct Path {
  std::string description;
  bool through_cache = false;  // the issuer moves the data with ordinary loads and stores
};

// A constructor takes Needs and allocates the region, aligned to a page. The destructor must not
// wait for the peer, which may be gone.
class Connection {
 public:
  Connection() = default;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() = default;

  virtual std::byte* memory() const = 0;
  virtual Address address() const = 0;

  // Called once, after each rank has filled its own region. `peer` is input: check it.
  virtual void connect(const Address& peer) = 0;

  virtual Path path() const = 0;

  // Why this sender's port returned Status::transport_error.
  virtual std::string error(std::uint32_t sender) const = 0;
};

}  // namespace perftest::transport
