// What the tests of the real executable share.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "config.h"
#include "support/process.h"
#include "support/schema.h"
#include "support/scratch.h"

namespace perftest::test {

using nlohmann::json;
using testing::HasSubstr;

#if HAVE_UCX
inline constexpr bool kHaveUcx = true;
#else
inline constexpr bool kHaveUcx = false;
#endif
#if HAVE_MPI
inline constexpr bool kHaveMpi = true;
#else
inline constexpr bool kHaveMpi = false;
#endif
#if HAVE_SHMEM
inline constexpr bool kHaveShmem = true;
#else
inline constexpr bool kHaveShmem = false;
#endif
#if HAVE_OPENSSL
inline constexpr bool kHaveOpenSsl = true;
#else
inline constexpr bool kHaveOpenSsl = false;
#endif
#if HAVE_PMIX
inline constexpr bool kHavePmix = true;
#else
inline constexpr bool kHavePmix = false;
#endif

// The settings for `env` with which test/support/interposer does that.
inline std::string interposing(const std::string& action) {
  return "LD_PRELOAD=" PERFTEST_BUILD_DIR "/test/interposer.so INTERPOSE=" + action;
}

inline std::string mpirun(int ranks, const std::string& arguments) {
  return fmt::format("mpirun -np {} \"$PERFTEST\" {}", ranks, arguments);
}

// The rows of a run with --format json that should have ended with `code`.
inline json results_of(const Finished& finished, int code = 0) {
  EXPECT_EQ(finished.code, code) << finished.err;
  EXPECT_EQ(schema_faults(finished.out), "");
  return json::parse(finished.out).at("results");
}

inline json results_of(const std::string& command, int code = 0) {
  return results_of(Process(command + " --format json").finish(), code);
}

inline std::string reason_of(const json& row) { return row.value("reason", ""); }

// A server on a free port of the loopback interface.
struct Server {
  explicit Server(const std::string& arguments = {})
      : process("\"$PERFTEST\" --bind 127.0.0.1 -p 0 " + arguments) {}

  Process process;
  std::string port = last_field(process.await_err("\n"));

  std::string client(const std::string& arguments) const {
    return fmt::format("\"$PERFTEST\" 127.0.0.1 -p {} {}", port, arguments);
  }

 private:
  static std::string last_field(const std::string& line) {
    return std::to_string(std::stoi(line.substr(line.rfind(':', line.find('\n')) + 1)));
  }
};

}  // namespace perftest::test
