#include "control/protocol.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <chrono>
#include <cmath>
#include <set>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "support/rows.h"

namespace perftest::control {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Optional;
using testing::Pair;

// Each check takes its value apart with FieldsAre, which stops compiling when a member is added.
class Messages : public testing::Test {
 protected:
  template <class Type, class... Fields>
  void expect_survives(const Type& sent, const Fields&... fields) {
    const Message received = decode(encode(sent));
    kinds_.insert(received.index());
    EXPECT_THAT(std::get<Type>(received), FieldsAre(fields...)) << encode(sent);
  }

  // For a type whose members can all be compared.
  template <class Type, class... Fields>
  void expect_survives_with(const Fields&... fields) {
    expect_survives(Type{fields...}, fields...);
  }

  static HostInfo full_host() {
    return {3,
            1,
            "node3",
            "cpu",
            {4, 5},
            2,
            1024,
            true,
            true,
            {{{4}, {"mlx5_0"}, {"ib0"}, {"0000:06:00.0"}}},
            "m",
            "d",
            "n",
            {{"ucx", "1"}},
            {{"UCX_TLS", "sm"}},
            {{"eth0", "netdev", "up", "ethernet", 8, 9, "1.2", 1, "192.0.2.1"}},
            64,
            4096,
            {"10de:2330"}};
  }

  // FieldsAre() takes at most 16 members.
  static auto members_of(const HostInfo& host) {
    const auto& [rank, local_rank, name, model, cpus, cores, cache, is_virtual, are_listed, groups,
                 machine, domain, network, libraries, environment, devices, cpu_count, memory,
                 gpus] = host;
    return std::pair(std::tuple(rank, local_rank, name, model, cpus, cores, cache, is_virtual,
                                are_listed, groups),
                     std::tuple(machine, domain, network, libraries, environment, devices,
                                cpu_count, memory, gpus));
  }

  static Task full_task() {
    return {7,
            {"row", {{"test", "put_bw"}}},
            {"own", {{"device", "eth1"}}},
            {2, {5, 3}, true, true, true, true},
            {{1, Role::target, full_host(), {{4, 5}, 2, 3, true}, 1, full_host()}},
            4,
            {{"UCX_TLS", "tcp"}},
            8s,
            true,
            true,
            true,
            true,
            true,
            ClientCaps{9, 3s}};
  }

  std::set<std::size_t> kinds_;
};

TEST_F(Messages, EveryKindSurvivesEncodingWithAllItsMembers) {
  const auto group = FieldsAre(ElementsAre(4), ElementsAre("mlx5_0"), ElementsAre("ib0"),
                               ElementsAre("0000:06:00.0"));
  const auto device = FieldsAre("eth0", "netdev", "up", "ethernet", 8, 9, "1.2", 1, "192.0.2.1");
  const auto host = testing::ResultOf(
      members_of, Pair(FieldsAre(3, 1, "node3", "cpu", ElementsAre(4, 5), 2, 1024, true, true,
                                 ElementsAre(group)),
                       FieldsAre("m", "d", "n", ElementsAre(Pair("ucx", "1")),
                                 ElementsAre(Pair("UCX_TLS", "sm")), ElementsAre(device), 64, 4096,
                                 ElementsAre("10de:2330"))));
  expect_survives(Introduction{full_host(), 2s}, host, 2s);
  expect_survives(Welcome{full_host(), 2s}, host, 2s);
  expect_survives(full_task(), 7, FieldsAre("row", ElementsAre(Pair("test", "put_bw"))),
                  FieldsAre("own", ElementsAre(Pair("device", "eth1"))),
                  FieldsAre(2, ElementsAre(5, 3), true, true, true, true),
                  ElementsAre(FieldsAre(1, Role::target, host,
                                        FieldsAre(ElementsAre(4, 5), 2, 3, true), 1, host)),
                  4, ElementsAre(Pair("UCX_TLS", "tcp")), 8s, true, true, true, true, true,
                  Optional(FieldsAre(9, 3s)));
  expect_survives(StartMpi{{true, true, {{"shmem", 9}}}, false},
                  FieldsAre(true, true, ElementsAre(Pair("shmem", 9))), false);

  // The coordinator works out `per_rank`, `has_fresh_workers` and `load` itself, so none travels.
  Measurement measurement{
      record_of(test::spec_of("-t get_lat")),
      Totals{1, 2, 3, 4, 5, 6s, {{{0.1, 2}}, 7, 0.2, 0.3, 0.4}, 0.5, {}, {{4s, 3s, 2s, 1s}}},
      {"tcp/eth0"}};
  measurement.record.gpus = {{3, 1, "gpu", "bus", "runtime"}};
  const auto measured = FieldsAre(
      testing::AllOf(
          testing::Field(&Record::test, "get_lat"),
          testing::Field(&Record::gpus, ElementsAre(FieldsAre(3, 1, "gpu", "bus", "runtime")))),
      Optional(FieldsAre(1, 2, 3, 4, 5, 6s, FieldsAre(ElementsAre(Pair(0.1, 2)), 7, 0.2, 0.3, 0.4),
                         0.5, testing::IsEmpty(),
                         ElementsAre(FieldsAre(4s, 3s, 2s, Optional(1s))))),
      ElementsAre("tcp/eth0"), true, testing::Eq(std::nullopt));
  expect_survives(Interim{7, measurement}, 7, measured);
  expect_survives(Points{7, 1, {{1s, 2s, 3s, 4, 5, 6, {{{0.1, 2}}, 7, 0.2, 0.3, 0.4}}}, true}, 7, 1,
                  ElementsAre(FieldsAre(1s, 2s, 3s, 4, 5, 6,
                                        FieldsAre(ElementsAre(Pair(0.1, 2)), 7, 0.2, 0.3, 0.4))),
                  true);
  expect_survives(Finished{7, 1, measurement, 2s, {{3, "span", 4, 5, 6}}}, 7, 1, measured, 2s,
                  ElementsAre(FieldsAre(3, "span", 4, 5, 6)));
  expect_survives(Step{7, 1, 2, Reached{}}, 7, 1, 2, testing::VariantWith<Reached>(testing::_));

  const std::uint64_t task = ~std::uint64_t{0};
  const std::string text = "a \"text\"\n";
  const std::vector<std::string> texts{"a", "b"};
  expect_survives_with<Interrupt>(task);
  expect_survives_with<Cancel>(task, 4s);
  expect_survives_with<Close>(task, RowStatus::skipped, text, 4s);
  expect_survives_with<Dismiss>(ExitCode::undecided, false);
  expect_survives_with<AbortJob>(ExitCode::regression);
  expect_survives_with<Status>(task, true, Phase::timed, 9U, Seconds(0.1));
  expect_survives_with<Failure>(task, 1, RowStatus::skipped, text, Phase::verification);
  expect_survives_with<Closed>(task, text, text + "2", text + "3");
  expect_survives_with<Exchange>(text, std::vector{1, 2});
  expect_survives_with<JobReply>(text, texts, 4, true);
  expect_survives_with<Contact>(text, text + "2", std::uint16_t{65535}, texts, text + "3");
  expect_survives_with<JoinEnd>(true, true);
  expect_survives_with<Carried>(1, 2, text);
  for (const Message& empty : std::vector<Message>{Heartbeat{}, Goodbye{}}) {
    EXPECT_EQ(decode(encode(empty)).index(), empty.index());
    kinds_.insert(empty.index());
  }
  EXPECT_EQ(kinds_.size(), std::variant_size_v<Message>);
}

TEST_F(Messages, EveryStepSurvivesEncodingAndAnAddressKeepsEveryByte) {
  const auto sent = [](const auto& body) {
    const Message received = decode(encode(Step{1, 0, 1, body}));
    return std::get<std::decay_t<decltype(body)>>(std::get<Step>(received).body);
  };
  const std::string bytes("\0\xff\x80z", 4);
  EXPECT_THAT(sent(Address{{bytes, ""}}).parts, ElementsAre(bytes, ""));
  EXPECT_THAT(
      sent(Offer{2, GpuInfo{3, 1, "a", "b", "c"}, {"lsa"}, "m", true}),
      FieldsAre(2, Optional(FieldsAre(3, 1, "a", "b", "c")), ElementsAre("lsa"), "m", true));
  EXPECT_THAT(sent(SizeWish{1, 2}), FieldsAre(1, 2));
  EXPECT_THAT(sent(NextStretch{StretchPlan{5, true}, true, 2s, 2, true}),
              FieldsAre(Optional(FieldsAre(5, true)), true, Optional(2s), 2, true));
  EXPECT_THAT(sent(Extension{{5, true}}).extent, FieldsAre(5, true));
  EXPECT_FALSE(sent(NextStretch{}).plan);
  EXPECT_EQ(sent(ClockTime{123ns}).time, 123ns);
  EXPECT_THAT(sent(StretchTime{5ns, 2s}), FieldsAre(5ns, Optional(2s)));
}

TEST_F(Messages, AMemberThatHasRefusedItsRowCanReportWithoutARecord) {
  const Message received = decode(encode(Finished{1, 0, {}, {}, {}}));
  EXPECT_EQ(std::get<Finished>(received).measurement.record.test, "");
}

TEST_F(Messages, ValuesThatTheReceiverCouldNotUseAreRefused) {
  Task stranger = full_task();
  stranger.parts.at(0).partner = 2;
  Task partless = full_task();
  partless.parts.clear();
  for (const Message& message : std::vector<Message>{
           Introduction{HostInfo{}, 1s}, Introduction{full_host(), 0s}, stranger, partless,
           Cancel{1, -1s}, Close{1, RowStatus::planned, "", 1s}, Interim{1, {{}, Totals{}}},
           Step{1, 0, 1, NextStretch{StretchPlan{0, false}}}}) {
    EXPECT_THROW(decode(encode(message)), Malformed) << encode(message);
  }
}

RC_GTEST_PROP(Distributions, ArriveWithEveryBit,
              (const std::vector<std::pair<double, std::uint64_t>>& values)) {
  PointTotals point;
  for (const auto& [seconds, count] : values) {
    point.latencies.values.emplace_back(std::abs(seconds) * 1e-20, count);
  }
  const Message received = decode(encode(Points{1, 0, {point}}));
  RC_ASSERT(std::get<Points>(received).points.at(0).latencies.values == point.latencies.values);
}

TEST(Distributions, ValuesThatAreNotPairsOfATimeAndACountAreRefused) {
  const auto with_values = [](const std::string& values) {
    std::string text = encode(Points{1, 0, {PointTotals{}}});
    const std::string_view empty = R"("values":"")";
    return text.replace(text.find(empty), empty.size(), R"("values":)" + values);
  };
  ASSERT_NO_THROW(decode(with_values(R"("1e-7 2 0.5 3 ")")));
  for (const char* values :
       {R"("0.5 ")", R"("0.5 2")", R"("0.5 -2 ")", R"("0.5 2.5 ")", R"("-1 2 ")", R"("nan 2 ")",
        R"("inf 2 ")", R"("1e999 2 ")", "[[0.5,2]]"}) {
    EXPECT_THROW(decode(with_values(values)), Malformed) << values;
  }
}

TEST_F(Messages, BodiesOfTheWrongShapeAreRefused) {
  const auto step = [](const std::string& body) {
    return R"({"Step":{"task":1,"from":0,"to":1,"body":)" + body + "}}";
  };
  ASSERT_NO_THROW(decode(step(
      R"({"NextStretch":{"plan":{"count":1,"last":false},"ends_point":false,"open_with":null,"routine":0,"is_trial":false}})")));
  for (const std::string& text :
       {step(R"({"NextStretch":{"plan":{"count":-1,"last":false}}})"),
        step(R"({"NextStretch":{"plan":{"count":1}}})"), step(R"({"Address":["text"]})"),
        step(R"({"Address":["0"]})"), std::string(R"({"Task":{"name":1}})"),
        std::string(R"({"Heartbeat":{},"Goodbye":{}})")}) {
    EXPECT_THROW(decode(text), Malformed) << text;
  }
}

}  // namespace
}  // namespace perftest::control
