// A server that stays, waits, or has a token.
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>

#include "end_to_end/common.h"

namespace perftest::test {
namespace {

constexpr const char* kBrief = "-t put_lat --transport lsa -n 10 -w 0 ";
constexpr const char* kEndlessSeries =
    "-t put_lat --transport lsa -n 0 --every 10ms --format jsonl";

void expect_refused(const Server& server, const std::string& arguments, const std::string& cause) {
  const Finished finished = Process(server.client(arguments)).finish();
  EXPECT_EQ(finished.code, 1) << arguments;
  EXPECT_THAT(finished.err, HasSubstr(cause)) << arguments;
}

void expect_served(const Server& server, const std::string& arguments = {}) {
  EXPECT_EQ(results_of(server.client(kBrief + arguments)).at(0).at("status"), "ok");
}

TEST(StayingServer, TurnsASecondClientAwayAndOutlivesTheFirstsCrash) {
  Server server("--keep-serving");
  Process first(server.client(kEndlessSeries));
  first.await_out("\n");
  expect_refused(server, kBrief, "is busy with another client");
  ::kill(first.pid(), SIGKILL);
  first.finish();
  for (int client = 0; client < 3; ++client) expect_served(server);
  EXPECT_THAT(server.process.await_err("1 row ok\n"),
              HasSubstr("then lost: it closed the connection"));
}

TEST(StayingServer, OutlivesTheProcessThatServesAClient) {
  Server server("--keep-serving");
  Process first(server.client(kEndlessSeries));
  first.await_out("\n");
  ::kill(server.process.children().at(0), SIGKILL);
  EXPECT_EQ(first.finish().code, 1);
  server.process.await_err("was ended by signal 9");
  expect_served(server);
}

TEST(StayingServer, HoldsClientsToItsCaps) {
  const Server server("--keep-serving --client-memory 1M");
  expect_refused(server, "-t put_bw --transport lsa -s 2M",
                 "the server allows 1 MiB (its --client-memory)");
  expect_refused(server, "-t saxpy -s 64M", "--client-memory");
  expect_refused(server, "-t put_bw --transport lsa -T 65", "the server allows 64 threads");
  expect_refused(server, "-t put_bw --transport lsa --duration 2h", "--client-time");
  expect_refused(server, std::string(kBrief) + "--timeout 1h", "--timeout: the server allows");
  if (kHaveUcx)
    expect_refused(server, "-t tag_lat --vary UCX_RNDV_THRESH=8k,64k",
                   "does not take UCX_RNDV_THRESH");
  expect_served(server);
  expect_refused(Server("--keep-serving --client-time 1s"), kEndlessSeries, "--client-time");
}

TEST(StayingServer, DropsASilentConnection) {
  Server server("--keep-serving");
  const host::FileDescriptor silent(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{AF_INET,
                            htons(static_cast<std::uint16_t>(std::stoi(server.port))),
                            {htonl(INADDR_LOOPBACK)},
                            {}};
  ASSERT_EQ(::connect(silent.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  expect_served(server);
  EXPECT_THAT(server.process.await_err("was silent for 5 s"), testing::Not(HasSubstr("no token")));
}

TEST(Server, EndsWhenNobodyComes) {
  for (const std::string stays : {"", "--keep-serving"}) {
    const Finished finished = Server("--wait 100ms " + stays).process.finish();
    EXPECT_EQ(finished.code, 1);
    EXPECT_THAT(finished.err, HasSubstr("no client has come for 100.0 ms (--wait)"));
  }
}

TEST(Server, GoesOnAfterAWrongOrMissingToken) {
#if !HAVE_OPENSSL
  GTEST_SKIP() << "built without OpenSSL";
#endif
  const Scratch scratch;
  const std::string secret = "0123456789abcdef-secret";
  const std::string right = "--token-file " + scratch.write("right", secret + "\n");
  Server server(right);
  expect_refused(server, kBrief, "needs a token");
  expect_refused(server, kBrief + ("--token-file " + scratch.write("wrong", secret + "x")),
                 "has another token");
  EXPECT_THAT(server.process.children(), testing::IsEmpty());
  expect_served(server, right + " --save " + scratch.path("run.json"));
  EXPECT_EQ(server.process.finish().code, 0);
  EXPECT_THAT(read_file(scratch.path("run.json")), testing::Not(HasSubstr(secret)));

  const Server open;
  expect_refused(open, kBrief + right, "cannot prove who it is");
  expect_served(open);
}

}  // namespace
}  // namespace perftest::test
