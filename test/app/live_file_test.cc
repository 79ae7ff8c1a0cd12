#include "app/live_file.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>
#include <thread>

#include "output/json.h"
#include "output/json_reader.h"
#include "support/scratch.h"

namespace perftest::app {
namespace {

class LiveFileTest : public testing::Test {
 protected:
  static Record record_named(std::size_t row, std::size_t padding = 0) {
    Record record;
    record.name = std::to_string(row);
    record.test = "some_test";
    record.path = std::string(padding, 'x');
    if (padding > 0) record.status = RowStatus::ok;
    return record;
  }

  static void plan(LiveFile& file, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) file.add_planned({row, 0}, record_named(row));
    file.create();
  }

  LiveFile make_file() {
    return {target_, [this] { return output::json_opening(version_, {}, {}); }};
  }

  Document saved() const { return output::load_document(scratch_.path("out.json")); }

  // The length of each result's path, by its name.
  std::multimap<std::string, std::size_t> saved_paddings() const {
    std::multimap<std::string, std::size_t> paddings;
    for (const Record& record : saved().records) paddings.emplace(record.name, record.path.size());
    return paddings;
  }

  // Per byte of the results, for `rows` that are planned and `pairs` that are added to them.
  double cost(std::size_t rows, std::size_t pairs, std::size_t padding) {
    LiveFile file = make_file();
    plan(file, rows);
    for (std::size_t i = 0; i < rows + pairs; ++i) {
      file.put({i, 0}, record_named(i, padding));
      file.refresh_opening();
    }
    EXPECT_EQ(saved().records.size(), rows + pairs);
    return static_cast<double>(file.bytes_written()) /
           static_cast<double>((rows + pairs) * padding);
  }

  test::Scratch scratch_;
  SaveFile target_{"--save", scratch_.path("out.json")};
  std::string version_ = "1";
};

TEST_F(LiveFileTest, HasExactlyTheLatestResultsAfterEveryChange) {
  for (const std::size_t rows : {3U, 70U}) {
    LiveFile file = make_file();
    plan(file, rows);
    std::map<std::string, std::size_t> expected;
    for (std::size_t row = 0; row < rows; ++row) expected[std::to_string(row)] = 0;
    std::mt19937 random(1);
    for (int step = 0; step < 60; ++step) {
      const std::size_t row = step % 10 == 0 ? 0 : random() % (rows + 5);
      if (step % 7 == 0 && expected.size() > 1) {
        file.remove({row, 0});
        expected.erase(std::to_string(row));
      } else {
        const std::size_t padding = 1 + random() % (step % 3 == 0 ? 9000 : 900);
        file.put({row, 0}, record_named(row, padding));
        expected[std::to_string(row)] = padding;
      }
      ASSERT_THAT(saved_paddings(), testing::ElementsAreArray(expected)) << rows << ", " << step;
    }
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path()), {}), 1);
}

TEST_F(LiveFileTest, ASmallFileHasItsResultsInOrderAndItsLatestOpening) {
  LiveFile file = make_file();
  plan(file, 2);
  file.put({0, 1}, record_named(7, 10));
  version_ = "2";
  file.refresh_opening();
  EXPECT_EQ(saved().records.at(1).name, "7");
  EXPECT_EQ(saved().version, "2");
}

// Writing the file whole for each result would cost as many times their size as there are results.
TEST_F(LiveFileTest, TheBytesWrittenAreProportionalToTheResults) {
  EXPECT_LT(cost(4000, 0, 900), 8);
  EXPECT_LT(cost(1, 4000, 900), 16);
  EXPECT_LT(cost(500, 0, 5000), 24);
}

TEST_F(LiveFileTest, IsWholeWheneverItsWriterIsKilled) {
  constexpr std::size_t kRows = 80;
  for (int attempt = 0; attempt < 20; ++attempt) {
    LiveFile file = make_file();
    plan(file, kRows);
    const pid_t writer = ::fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      try {
        for (std::size_t i = 0;; ++i) {
          file.put({i % kRows, 0},
                   record_named(i % kRows, i % 3 == 0 ? 9000 + i % 99 : 1 + i % 900));
        }
      } catch (const std::exception&) {
        std::_Exit(1);
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2 * attempt));
    ::kill(writer, SIGKILL);
    int status = 0;
    ::waitpid(writer, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status));
    EXPECT_EQ(saved().records.size(), kRows);
  }
}

}  // namespace
}  // namespace perftest::app
