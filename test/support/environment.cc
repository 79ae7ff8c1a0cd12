// Keeps every test program, and what it starts, on the loopback interface.
#include <gtest/gtest.h>

#include <cstdlib>

namespace perftest::test {
namespace {

class LoopbackOnly : public testing::Environment {
  void SetUp() override {
    ::unsetenv("UCX_TLS");
    ::unsetenv("MORI_DISABLE_P2P");
    ::setenv("UCX_NET_DEVICES", "lo", 1);
    ::setenv("OMPI_MCA_btl_tcp_if_include", "lo", 1);
    ::setenv("OMPI_MCA_oob_tcp_if_include", "lo", 1);
    ::setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 1);
    ::setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 1);
    ::setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 1);
  }
};

[[maybe_unused]] const testing::Environment* const kRegistered =
    testing::AddGlobalTestEnvironment(new LoopbackOnly);

}  // namespace
}  // namespace perftest::test
