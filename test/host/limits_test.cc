#include "host/limits.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

namespace perftest::host {
namespace {

using testing::HasSubstr;

// Sets a soft limit, or the hard one if that is lower, for as long as it lives.
class SoftLimit {
 public:
  SoftLimit(decltype(RLIMIT_AS) resource, rlim_t value) : resource_(resource) {
    EXPECT_EQ(::getrlimit(resource, &before_), 0);
    const rlimit limit{std::min(value, before_.rlim_max), before_.rlim_max};
    EXPECT_EQ(::setrlimit(resource, &limit), 0);
  }
  SoftLimit(const SoftLimit&) = delete;
  SoftLimit& operator=(const SoftLimit&) = delete;
  ~SoftLimit() { ::setrlimit(resource_, &before_); }

  bool can_be_lifted() const { return before_.rlim_max == RLIM_INFINITY; }

 private:
  decltype(RLIMIT_AS) resource_;
  rlimit before_{};
};

// Far more than any process uses, even under a sanitiser.
constexpr rlim_t kVastAddressSpace = rlim_t{1} << 60U;

TEST(ExhaustedLimit, OpenFilesAreNamedWithTheirLimitAndTheCure) {
  const SoftLimit files(RLIMIT_NOFILE, 200);
  EXPECT_EQ(
      with_exhausted_limit("socket: Too many open files"),
      "socket: Too many open files; the limit on open files is 200; raise it with `ulimit -n`");
}

TEST(ExhaustedLimit, AnErrorThatTellsOfNoResourceNamesNone) {
  const SoftLimit memory(RLIMIT_AS, kVastAddressSpace);
  EXPECT_EQ(with_exhausted_limit("wrong data"), "wrong data");
}

TEST(ExhaustedLimit, MemoryThatVerbsCannotRegisterPointsToLockedMemory) {
  const SoftLimit locked(RLIMIT_MEMLOCK, 4096);
  const SoftLimit memory(RLIMIT_AS, kVastAddressSpace);
  EXPECT_THAT(name_exhausted_limit("ibv_reg_mr: Cannot allocate memory"), HasSubstr("ulimit -l"));
  EXPECT_THAT(name_exhausted_limit("mmap: Cannot allocate memory"), HasSubstr("ulimit -v"));
}

TEST(ExhaustedLimit, AResourceThatHasNoLimitIsNotBlamed) {
  const SoftLimit memory(RLIMIT_AS, RLIM_INFINITY);
  if (!memory.can_be_lifted()) GTEST_SKIP() << "the address space has a hard limit";
  EXPECT_EQ(name_exhausted_limit("mmap: Cannot allocate memory"), "");
  const SoftLimit processes(RLIMIT_NPROC, 100'000);
  EXPECT_THAT(name_exhausted_limit("Resource temporarily unavailable"), HasSubstr("ulimit -u"));
}

TEST(ExhaustedLimit, ABusErrorPointsToSharedMemory) {
  if (!std::filesystem::exists("/dev/shm")) GTEST_SKIP() << "there is no /dev/shm";
  EXPECT_THAT(name_exhausted_limit("was ended by signal 7 (Bus error)"), HasSubstr("--shm-size"));
}

}  // namespace
}  // namespace perftest::host
