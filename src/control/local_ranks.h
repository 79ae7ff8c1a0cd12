// Ranks on this host with no launcher: children of the process that the user started.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <vector>

#include "host/file_descriptor.h"

namespace perftest::control {

class LocalRanks {
 public:
  // Forks, so construct this before any thread or event loop. The constructor returns in each of
  // the `size` processes. No child outlives rank 0.
  explicit LocalRanks(int size);
  LocalRanks(const LocalRanks&) = delete;
  LocalRanks& operator=(const LocalRanks&) = delete;
  // On rank 0, waits for the children for a few seconds, and kills the rest.
  ~LocalRanks();

  int rank() const { return rank_; }

  // On rank 0, the sockets to ranks 1 and up. On any other, the one to rank 0.
  std::vector<host::FileDescriptor> take_sockets() { return std::move(sockets_); }

  // For a rank that will not exit by itself.
  void kill(int rank) const;

 private:
  int rank_ = 0;
  std::vector<pid_t> children_;
  std::vector<host::FileDescriptor> sockets_;
};

}  // namespace perftest::control
