// What the tests of the real executable share.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "config.h"
#include "support/process.h"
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

// The rows of a run with --format json that should have ended with `code`.
inline json results_of(const Finished& finished, int code = 0) {
  EXPECT_EQ(finished.code, code) << finished.err;
  return json::parse(finished.out).at("results");
}

// A server on a free port of the loopback interface.
struct Server {
  Process process{"\"$PERFTEST\" --bind 127.0.0.1 -p 0"};
  std::string port = last_field(process.await_err("\n"));

  std::string client(const std::string& arguments) const {
    return fmt::format("\"$PERFTEST\" 127.0.0.1 -p {} {}", port, arguments);
  }

 private:
  static std::string last_field(const std::string& line) {
    return std::to_string(std::stoi(line.substr(line.rfind(':') + 1)));
  }
};

}  // namespace perftest::test
