// Every test over the real transports, with both ranks as threads.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "host/topology.h"
#include "support/rows.h"
#include "support/two_ranks.h"

namespace perftest::test {
namespace {

using testing::HasSubstr;

struct Way {
  std::string name;
  std::string transport;
  std::string options;
  std::string path;
  Commands commands;
};

class EveryWay : public testing::TestWithParam<Way> {
 protected:
  void SetUp() override {
    const Component* found = find_named(registry_.inventory.transports, GetParam().transport);
    if (!found->absent.empty()) GTEST_SKIP() << found->absent;
  }

  void expect_all_verified(const std::string& options) {
    const bool sized = options.starts_with("-s ") || options.starts_with("--sizes ");
    for (const std::string& test :
         test_names(GetParam().commands & (sized ? ~kAtomics : kAtomics))) {
      const std::string line = fmt::format("-t {} --transport {} {} -n 70 -w 3 {}", test,
                                           GetParam().transport, GetParam().options, options);
      for (const Record& result : run_rows(line, registry_).leader) {
        ASSERT_EQ(result.status, RowStatus::ok) << line << ": " << result.reason;
        EXPECT_EQ(figures_of(result).iterations, 70U) << line;
        EXPECT_THAT(result.path, HasSubstr(GetParam().path));
      }
    }
  }

  device::Registry registry_ = app::builtin_registry();
};

INSTANTIATE_TEST_SUITE_P(
    Real, EveryWay,
    testing::Values(Way{"lsa", "lsa", "", "shared memory", kOneSided},
                    Way{"ucp_shared_memory", "ucp", "", "memory", kOneSided | kTwoSided},
                    Way{"ucp_tcp", "ucp", "--disable-p2p", "tcp/lo", kOneSided | kTwoSided},
                    Way{"uct_shared_memory", "uct", "", "/memory", kOneSided},
                    Way{"uct_tcp", "uct", "-x tcp -d lo", "tcp/lo", kPuts},
                    Way{"proxy", "proxy", "", "memory", kCopies},
                    Way{"proxy_tcp_random", "proxy", "--disable-p2p --channels 3 -Y random",
                        "tcp/lo", kCopies}),
    [](const auto& each) { return each.param.name; });

TEST_P(EveryWay, AtomicsOfBothWidthsLeaveTheRightValueAtAnyWindow) {
  expect_all_verified("-O 1 -s 4");
  expect_all_verified("-O 7 -F 2 -s 8 -T 2");
}

TEST_P(EveryWay, OddSizesArriveIntact) { expect_all_verified("--sizes 1,8,65,100001"); }

TEST_P(EveryWay, ElementsArriveIntact) { expect_all_verified("-s 3,1000,64,9000"); }

TEST_P(EveryWay, EveryMessageArrivesIntact) {
  expect_all_verified("--sizes 8,100001 --verify all -O 5 -F 2");
}

TEST_P(EveryWay, PingPongModesAndWorkingSetsArriveIntact) {
  expect_all_verified("-s 300 --fence --quiet-each");
  expect_all_verified("-s 300 --working-set 4K -O 4096");
}

TEST_P(EveryWay, SeveralSendersArriveIntactAtEachLevel) {
  expect_all_verified("-s 1000 -T 3 --split");
  expect_all_verified("-s 1000 -T 64 -L warp");
  expect_all_verified("-s 1000 -T 64:2 -L block --verify all");
}

bool noted(const std::string& options, Note note, const Adjust& adjust = {}) {
  const Record result =
      run_row("--transport lsa -n 3 -w 1 " + options, app::builtin_registry(), adjust);
  EXPECT_EQ(result.status, RowStatus::ok) << result.reason;
  return result.has_note(note);
}

TEST(Lsa, TheTrialOfItsCopiesIsNoPartOfWarmUpOrOfTheTimedRun) {
  for (const char* row : {"-t put_bw", "-t put_lat", "-t get_bw --bidir"}) {
    const Record result =
        run_row(fmt::format("{} --transport lsa -s 8K -n 7 -w 2", row), app::builtin_registry());
    ASSERT_EQ(result.status, RowStatus::ok) << result.reason;
    EXPECT_EQ(figures_of(result).warmup_iterations, 2U);
    EXPECT_EQ(figures_of(result).iterations, 7U);
    EXPECT_THAT(result.path, testing::MatchesRegex("shared memory, (memcpy|.* stores)"));
  }
}

// From 1 KiB, the trial on a busy machine may choose non-temporal stores, which bypass the cache.
TEST(Notes, CacheResidentMarksDataThatNobodyElseTouched) {
  EXPECT_TRUE(noted("-t put_bw -s 512", Note::cache_resident));
  EXPECT_TRUE(noted("-t get_bw -s 512 --verify all -O 2", Note::cache_resident));
  EXPECT_FALSE(noted("-t put_bw -s 512 --verify all", Note::cache_resident));
  EXPECT_FALSE(noted("-t put_lat -s 8", Note::cache_resident));

  const host::Topology topology;
  const std::uint64_t cache = topology.last_cache_bytes(std::vector{topology.bound_cpus().front()});
  EXPECT_FALSE(
      noted(fmt::format("-t put_bw -s 512 --working-set {}", cache), Note::cache_resident));
}

TEST(Notes, OversubscribedMarksSpinningThreadsOnOneCpu) {
  const Adjust one_cpu = [](RankSettings& rank) { rank.self.cpus.resize(1); };
  EXPECT_TRUE(noted("-t put_lat", Note::oversubscribed, one_cpu));
  EXPECT_FALSE(noted("-t put_bw", Note::oversubscribed, one_cpu));
}

void on_two_hosts(RankSettings& rank) {
  rank.self.machine_id = rank.self.memory_domain_id = std::to_string(rank.self.rank);
  if (rank.self.rank == 1)
    std::rotate(rank.self.cpus.begin(), rank.self.cpus.end() - 1, rank.self.cpus.end());
}

TEST(Choice, AutoIsLsaOnOneHostAndUcpOtherwise) {
  const device::Registry registry = app::builtin_registry();
  const std::string line = "-t put_bw -n 5 -w 0 --transport auto";
  EXPECT_EQ(run_row(line).transport, "lsa");
  if (!find_named(registry.inventory.transports, "ucp")->absent.empty()) {
    EXPECT_EQ(run_row(line + " --disable-p2p").status, RowStatus::skipped);
    return;
  }
  EXPECT_EQ(run_row(line, registry, on_two_hosts).transport, "ucp");
  const Record networked = run_row(line + " --disable-p2p");
  EXPECT_EQ(networked.transport, "ucp");
  // The protocol's name differs among UCX's releases.
  EXPECT_THAT(networked.path, testing::AnyOf("tcp/lo, software emulation", "tcp/lo, zero-copy"));
  EXPECT_TRUE(networked.has_note(Note::emulated));
}

TEST(Choice, WhatIsAbsentIsSkippedWithTheReason) {
  const auto reason = [](const std::string& options, const Adjust& adjust = {}) {
    const Record result = run_row("-t put_bw " + options, app::builtin_registry(), adjust);
    EXPECT_EQ(result.status, RowStatus::skipped) << options;
    EXPECT_FALSE(result.seconds);
    return result.reason;
  };
  EXPECT_THAT(reason("--transport lsa", on_two_hosts), HasSubstr("one host"));
  EXPECT_THAT(reason("-a cuda"), HasSubstr("backend cuda is unavailable"));
  EXPECT_THAT(reason("-m rocm"), HasSubstr("memory rocm is unavailable"));
  EXPECT_THAT(reason("--transport ibgda"), HasSubstr("transport ibgda is unavailable"));
  EXPECT_THAT(reason("--transport lsa -T 1024:8"), HasSubstr("8192 senders"));
  EXPECT_THAT(reason("--transport lsa -s 1024G -T 512"), HasSubstr("need 1.000 PiB"));
}

TEST(RunningTotals, ComeOnlyIfTheyAreShown) {
  const auto count_totals = [](bool are_shown) {
    int count = 0;
    run_row("-t put_bw --transport lsa --duration 1.5s", app::builtin_registry(),
            [&](RankSettings& rank) {
              rank.progress = [&](const Progress& now) { count += now.so_far != nullptr ? 1 : 0; };
              rank.shows_interim = are_shown;
            });
    return count;
  };
  EXPECT_GT(count_totals(true), 0);
  EXPECT_EQ(count_totals(false), 0);
}

TEST(RunningRow, HasTakenTimeForItsIterationsAlsoWhereRank0IsTheTarget) {
  std::atomic<bool> has_iterations = false;
  run_row("-t put_bw --transport lsa --reverse -n 0", app::builtin_registry(),
          [&](RankSettings& rank) {
            rank.progress = [&](const Progress& now) {
              if (now.phase != Phase::timed || now.iterations == 0) return;
              EXPECT_GT(now.elapsed.count(), 0);
              has_iterations = true;
            };
            rank.interrupted = [&] { return has_iterations.load(); };
          });
  EXPECT_TRUE(has_iterations);
}

TEST(Interrupt, AnEndlessRunEndsVerifiedWithWhatWasDone) {
  Model model;
  std::atomic<bool> timed = false;
  const Record result = run_row(
      "-t put_bw -n 0 -w 0 --transport model", registry_with(model), [&](RankSettings& rank) {
        rank.progress = [&](const Progress& progress) {
          if (progress.phase == Phase::timed && progress.iterations > 1000) timed = true;
        };
        rank.interrupted = [&] { return timed.load(); };
      });
  EXPECT_TRUE(result.has_note(Note::interrupted));
  EXPECT_EQ(figures_of(result).messages, model.delivered_messages);
}

TEST(Interrupt, BeforeAnythingIsTimedTheRowHasNoFigures) {
  const Record result = run_row("-t put_lat --transport lsa", app::builtin_registry(),
                                [](RankSettings& rank) { rank.interrupted = [] { return true; }; });
  EXPECT_EQ(result.status, RowStatus::skipped);
  EXPECT_THAT(result.reason, HasSubstr("interrupted"));
}

}  // namespace
}  // namespace perftest::test
