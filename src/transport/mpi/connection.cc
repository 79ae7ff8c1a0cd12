#include "transport/mpi/connection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "control/mpi.h"
#include "core/units.h"
#include "kernel/port_loops.h"

namespace perftest::mpi {
namespace {

// The handles of a one-way stream of single calls have no gaps, so that one call can test many of
// them.
std::uint64_t handles_of_batch(const device::ConnectionConfig& config) {
  if (!is_in(config.command, kernel::kSingleCalls) || config.target_moves_data) {
    return config.batch_operations;
  }
  return config.batch_messages + (config.tuning.confirms_window ? 1 : 0);
}

}  // namespace

void require(int code, const std::string& action) {
  if (code == MPI_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("MPI cannot {}: {}", action, control::describe_mpi_error(code)));
}

ConnectionBase::ConnectionBase(const device::ConnectionConfig& config)
    : config_(config),
      errors_(config.senders, MPI_SUCCESS),
      handles_(std::size_t{config.senders} * config.sender_requests * handles_of_batch(config),
               MPI_REQUEST_NULL) {
  const auto library = config.job->lock();
  // Under --split some senders have one byte less than others.
  for (const std::uint64_t bytes : config.lengths) add_long_type(bytes);
  add_long_type(config.operation_bytes);
  add_long_type(std::max<std::uint64_t>(config.operation_bytes, 1) - 1);
}

ConnectionBase::~ConnectionBase() {
  const auto library = config_.job->lock();
  for (auto& [bytes, type] : long_types_) MPI_Type_free(&type);
}

void ConnectionBase::add_long_type(std::uint64_t bytes) {
  if (bytes <= INT_MAX || long_types_.contains(bytes)) return;
  MPI_Datatype block = MPI_DATATYPE_NULL;
  MPI_Datatype whole = MPI_DATATYPE_NULL;
  require(MPI_Type_contiguous(static_cast<int>(kGiB), MPI_BYTE, &block), "make a datatype");
  const std::array counts{static_cast<int>(bytes / kGiB), static_cast<int>(bytes % kGiB)};
  const std::array<MPI_Aint, 2> starts{0, static_cast<MPI_Aint>(bytes / kGiB * kGiB)};
  const std::array<MPI_Datatype, 2> types{block, MPI_BYTE};
  const int code = MPI_Type_create_struct(2, counts.data(), starts.data(), types.data(), &whole);
  MPI_Type_free(&block);
  require(code, "make a datatype");
  require(MPI_Type_commit(&whole), "make a datatype");
  long_types_.emplace(bytes, whole);
}

PortBase ConnectionBase::base_of(std::uint32_t sender, MPI_Comm communicator, int peer) {
  return {config_.job,
          communicator,
          peer,
          &errors_[sender],
          &handles_[std::size_t{sender} * config_.sender_requests * handles_of_batch(config_)],
          handles_of_batch(config_),
          config_.sender_requests,
          &long_types_};
}

std::string ConnectionBase::error(std::uint32_t sender) const {
  return "MPI reports: " + control::describe_mpi_error(errors_[sender]);
}

std::string ConnectionBase::describe(const std::string& calls) const {
  return config_.job->is_threaded() ? calls + ", MPI_THREAD_MULTIPLE" : calls;
}

}  // namespace perftest::mpi
