#include "transport/mpi/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "bootstrap/mpi.h"
#include "core/units.h"

namespace perftest::mpi {

void require(int code, const std::string& action) {
  if (code == MPI_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("MPI cannot {}: {}", action, bootstrap::describe_mpi_error(code)));
}

Pairing::Pairing(const backend::Needs& needs)
    : needs_(needs),
      errors_(needs.senders, MPI_SUCCESS),
      handles_(std::size_t{needs.senders} * needs.sender_requests * needs.batch_operations,
               MPI_REQUEST_NULL) {
  const auto library = needs.job->claim();
  // Under --split some senders have one byte less than others.
  for (const std::uint64_t bytes : needs.lengths) add_long_type(bytes);
  add_long_type(needs.operation_bytes);
  add_long_type(std::max<std::uint64_t>(needs.operation_bytes, 1) - 1);
}

Pairing::~Pairing() {
  const auto library = needs_.job->claim();
  for (auto& [bytes, type] : long_types_) MPI_Type_free(&type);
}

void Pairing::add_long_type(std::uint64_t bytes) {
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

PortBase Pairing::base_of(std::uint32_t sender, MPI_Comm communicator, int peer) {
  return {needs_.job,
          communicator,
          peer,
          &errors_[sender],
          &handles_[std::size_t{sender} * needs_.sender_requests * needs_.batch_operations],
          needs_.batch_operations,
          needs_.sender_requests,
          &long_types_};
}

std::string Pairing::error(std::uint32_t sender) const {
  const auto library = needs_.job->enter();
  return "MPI reports: " + bootstrap::describe_mpi_error(errors_[sender]);
}

std::string Pairing::describe(const std::string& calls) const {
  return needs_.job->is_threaded() ? calls + ", MPI_THREAD_MULTIPLE" : calls;
}

}  // namespace perftest::mpi
