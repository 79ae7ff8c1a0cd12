// What the tests on the beds of contrib/on share.
#pragma once

#include <string>

#include "end_to_end/common.h"
#include "support/manual.h"

namespace perftest::test {

// Skips each test, with the reason, if the bed cannot start on this machine. The tests of a fixture
// whose name ends in Long are left to `contrib/check --long`.
class Bed : public testing::Test {
 protected:
  explicit Bed(std::string name) : name_(std::move(name)) {}

  void SetUp() override;

  // Runs the text with bash on the bed, where `perftest` is on the path.
  Finished run(const std::string& script) const;

  // Runs the commands of one page of the manual that are marked for that kind of bed, in `folder`.
  // `settings` are variables for them. Returns what they printed.
  std::string run_page(const std::string& page, const std::string& kind, const std::string& folder,
                       const std::string& settings = "") const;

 private:
  std::string name_;
};

}  // namespace perftest::test
