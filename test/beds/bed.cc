#include "beds/bed.h"

#include <chrono>
#include <cstdlib>
#include <map>

namespace perftest::test {
namespace {

constexpr int kCannotStart = 77;
// The first use of a bed installs and builds it.
constexpr std::chrono::minutes kPreparationLimit{20};
constexpr std::chrono::minutes kScriptLimit{10};

Finished on_bed(const std::string& bed, const std::string& script, std::chrono::minutes limit) {
  ::setenv("PERFTEST_HOST_BUILD", PERFTEST_BUILD_DIR, 1);
  ::setenv("BED_SCRIPT", script.c_str(), 1);
  Process process(fmt::format(PERFTEST_SOURCE_DIR "/contrib/on {} bash -c \"$BED_SCRIPT\"", bed));
  process.allow(limit);
  return process.finish();
}

}  // namespace

void Bed::SetUp() {
  static std::map<std::string, Finished> starts;
  if (!starts.contains(name_)) starts[name_] = on_bed(name_, "true", kPreparationLimit);
  const Finished& start = starts.at(name_);
  if (start.code == kCannotStart) GTEST_SKIP() << start.err;
  ASSERT_EQ(start.code, 0) << start.err;
}

Finished Bed::run(const std::string& script) const { return on_bed(name_, script, kScriptLimit); }

std::string Bed::run_page(const std::string& page, const std::string& kind,
                          const std::string& folder, const std::string& settings) const {
  // Without PERFTEST, the page finds the bed's own build.
  const Finished finished =
      run(fmt::format("PERFTEST= {} {}", settings, command_to_run_page(page, kind, folder)));
  EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
  return finished.out + finished.err;
}

}  // namespace perftest::test
