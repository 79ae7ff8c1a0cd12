// The statistics of contrib/bench/pairs.sh, on measurements that print figures from a list.
#include "end_to_end/common.h"

namespace perftest::test {
namespace {

using testing::ContainsRegex;

// In `rows`, the measurement `cycle NAME FIGURE...` prints its figures in turn, and starts again.
Finished run_benchmark(const std::string& rows) {
  const Scratch scratch;
  const std::string script = scratch.write("benchmark", R"(
    set -euo pipefail
    . "$1/contrib/bench/pairs.sh"
    . "$1/contrib/bench/turns.sh"
    cd "$2"
    cycle() {
      local figures=("${@:2}")
      echo >>"$1"
      echo "${figures[($(wc -l <"$1") - 1) % ${#figures[@]}]}"
    }
  )" + rows + "\nexit \"$missed\"\n");
  return Process(fmt::format("bash {} {} {}", script, PERFTEST_SOURCE_DIR, scratch.path()))
      .finish();
}

TEST(BenchmarkPairs, TheIntervalOfAMedianHasTheRanksOfTheBinomialTable) {
  EXPECT_EQ(run_benchmark("median_interval {11..1}").out, "2 6 10\n");
  EXPECT_EQ(run_benchmark("median_interval {1..100}").out, "40 50.5 61\n");
}

TEST(BenchmarkPairs, ARowIsJudgedByThePeerThatIsHardestToMatch) {
  const Finished rate =
      run_benchmark("pairs=3 compare rate 1 '>=' 0.97 'echo 9' 'echo 5' 'echo 10'");
  EXPECT_THAT(rate.out, ContainsRegex(" 3 +9.00 +10.00 +0.900 .* MISSED"));
  EXPECT_EQ(rate.code, 3);
  const Finished time =
      run_benchmark("pairs=3 compare time 1 '<=' 1.03 'echo 9' 'echo 5' 'echo 10'");
  EXPECT_THAT(time.out, ContainsRegex(" 3 +9.00 +5.00 +1.800 .* MISSED"));
}

TEST(BenchmarkPairs, PeersThatAreLuckyInTurnDoNotAddUpToABetterOne) {
  const Finished finished = run_benchmark(
      "pairs=3 compare rate 1 '>=' 0.97 'echo 10' 'cycle a 20 10 10' 'cycle b 10 20 10'");
  EXPECT_THAT(finished.out, ContainsRegex(" 1.000 .* met"));
  EXPECT_EQ(finished.code, 0);
}

TEST(BenchmarkPairs, SettlingAddsPairsOnlyWhileTheIntervalHoldsTheTarget) {
  const std::string row = "pairs=11 settle=100 compare rate 1 '>=' 0.97 ";
  EXPECT_THAT(run_benchmark(row + "'echo 9' 'echo 10'").out, ContainsRegex(" 11 +9.00 .* MISSED"));
  // Three low figures in 11 leave the median in doubt, but five in 22 do not.
  EXPECT_THAT(run_benchmark(row + "'cycle a 10 10 9 10' 'echo 10'").out,
              ContainsRegex(" 22 +10.00 +10.00 +1.000 +1.000-1.000 .* met\n"));
}

TEST(BenchmarkPairs, ATargetIsSettledAsMetOnlyBesideEveryPeer) {
  const Finished finished = run_benchmark(
      "pairs=11 settle=1 compare rate 1 '>=' 0.97 'echo 10' 'echo 10' 'cycle a 8 11'");
  EXPECT_THAT(finished.out, HasSubstr(" met, but within the noise\n"));
}

TEST(BenchmarkPairs, SettlingEndsWhenItsTimeIsUp) {
  EXPECT_THAT(
      run_benchmark("pairs=11 settle=1 compare rate 1 '>=' 0.97 'cycle a 9 11' 'echo 10'").out,
      ContainsRegex(" 0.900-1.100 .*, but within the noise\n"));
}

TEST(BenchmarkPairs, AColumnIsFoundPastQuotedCommas) {
  EXPECT_EQ(run_benchmark(R"(printf '%s\n' a,b,c '"x,""y""",2,3' '1,"*",6' | column c)").out,
            "3\n6\n");
}

// `steady NAME FIGURE [STATUS]` prints that figure slowly, and adds its name to a log for each.
constexpr const char* kSteady = R"(
  steady() {
    sh -c 'for _ in $(seq "$FIGURES"); do sleep 0.02; printf $0 >>log; echo $1; done; exit ${2:-0}' "$@"
  }
)";

TEST(BenchmarkTurns, ProgramsAlternateAndGiveTheRatioOfTheirFigures) {
  const Finished finished = run_benchmark(std::string(kSteady) + R"(
    pairs=1 in_turns compare rate 2 '>=' 0.97 'steady a 10' 'steady b 8'
    cat log)");
  EXPECT_THAT(finished.out, ContainsRegex(" 1 +20.00 +16.00 +1.250 .* met\n"));
  EXPECT_THAT(finished.out, ContainsRegex("aaab{3,}aaa"));
  EXPECT_EQ(finished.code, 0);
}

TEST(BenchmarkTurns, AFigureDuringWhichItsProgramWasStoppedDoesNotCount) {
  const Finished finished = run_benchmark(std::string(kSteady) + R"(
    slow_if_stopped() {
      sh -c 'trap figure=1 CONT; for _ in $(seq "$FIGURES"); do figure=10; sleep 0.02; echo $figure; done'
    }
    pairs=1 in_turns compare rate 1 '>=' 0.97 slow_if_stopped 'steady b 8')");
  EXPECT_THAT(finished.out, ContainsRegex(" 1 +10.00 +8.00 +1.250 "));
}

TEST(BenchmarkTurns, AProgramThatFailsOrHasNoFiguresEndsTheBenchmark) {
  for (const auto& [peer, complaint] : {std::pair{"steady b 8 1", "'steady b 8 1' failed"},
                                        {"false", "'false' failed"},
                                        {"true", "gave too few figures"},
                                        {"steady b none", "gave too few figures"}}) {
    const Finished finished = run_benchmark(
        fmt::format("{}pairs=1 turn_figures=9 in_turns compare rate 1 '>=' 1 'steady a 10' '{}'",
                    kSteady, peer));
    EXPECT_THAT(finished.err, HasSubstr(complaint));
    EXPECT_EQ(finished.code, 1);
  }
}

}  // namespace
}  // namespace perftest::test
