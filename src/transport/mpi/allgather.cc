#include "transport/mpi/allgather.h"

#include <numeric>

#include "core/errors.h"
#include "transport/mpi/connection.h"
#include "workload/collective/allgather.h"

namespace perftest::mpi {
namespace {

class Allgather final : public workload::Allgather {
 public:
  explicit Allgather(const device::WorkloadConfig& share)
      : workload::Allgather(share),
        job_(*share.config.job),
        count_(static_cast<int>(bytes)),
        counts_(static_cast<std::size_t>(ranks)),
        starts_(counts_) {
    // Displacements are ints too, so beyond those the unit is a whole contribution.
    if (bytes * counts_.size() <= INT_MAX) return;
    const auto library = job_.enter();
    require(MPI_Type_contiguous(count_, MPI_BYTE, &unit_), "make a datatype");
    require(MPI_Type_commit(&unit_), "make a datatype");
    count_ = 1;
  }

  ~Allgather() override {
    const auto library = job_.enter();
    if (unit_ != MPI_BYTE) MPI_Type_free(&unit_);
  }

  void run(std::uint32_t thread, const kernel::Stretch& stretch,
           const device::GoOn& go_on) override {
    const auto library = job_.enter();
    workload::Allgather::run(thread, stretch, [&] {
      job_.attend();
      return go_on();
    });
  }

  std::string path() const override { return "MPI_Allgather of counts, then MPI_Allgatherv"; }

 private:
  void gather(const std::byte* source, std::byte* all, std::uint64_t times,
              const device::GoOn& /*go_on*/) override {
    int code = MPI_SUCCESS;
    for (; times > 0 && code == MPI_SUCCESS; --times) {
      code = MPI_Allgather(&count_, 1, MPI_INT, counts_.data(), 1, MPI_INT, MPI_COMM_WORLD);
      if (code != MPI_SUCCESS) break;
      std::exclusive_scan(counts_.begin(), counts_.end(), starts_.begin(), 0);
      code = MPI_Allgatherv(source, count_, unit_, all, counts_.data(), starts_.data(), unit_,
                            MPI_COMM_WORLD);
    }
    if (code != MPI_SUCCESS) require(code, "gather");
  }

  bootstrap::MpiJob& job_;
  int count_;
  MPI_Datatype unit_ = MPI_BYTE;
  std::vector<int> counts_;
  std::vector<int> starts_;
};

}  // namespace

std::unique_ptr<device::ThreadedWork> make_allgather(const device::WorkloadConfig& share) {
  if (share.spec.size_bytes > INT_MAX)
    throw Unavailable("MPI gathers less than 2 GiB from each rank");
  return std::make_unique<Allgather>(share);
}

}  // namespace perftest::mpi
