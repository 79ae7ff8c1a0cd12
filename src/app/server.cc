#include "app/server.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <optional>

#include "app/rank.h"
#include "control/socket.h"
#include "control/tcp.h"
#include "core/text.h"

namespace perftest::app {
namespace {

using std::chrono::steady_clock;

HostInfo describe_server(const Invocation& invocation) {
  HostInfo own = describe_local_ranks(invocation, 1).front();
  own.rank = 1;
  return own;
}

void announce(const Invocation& invocation, const control::Server& server) {
  const cli::RunOptions& options = invocation.line.run;
  Console& console = invocation.console;
  console.tell(fmt::format("Waiting for connection on {}", server.endpoint()));
  if (options.save || options.trace || !options.report.empty()) {
    console.complain(
        "warning: a server writes no file; give --save, --trace and --report to the client");
  }
  if (invocation.line.names_tests() || options.format) {
    console.tell(
        "This is a server: the client chooses the tests and prints the results. "
        "To run both sides here, add --pair.");
  }
  if (!options.keeps_serving) return;
  console.tell(fmt::format(
      "A client may have {} (--client-time), {} of buffers (--client-memory) and {} threads.",
      format_time(options.client_time), format_size(options.client_memory_bytes),
      control::ClientCaps::kMostThreads));
  if (!options.token_file && !server.is_on_loopback()) {
    console.complain(
        "warning: this server has no token, so anyone who can reach it may load this host and its "
        "network; give --token-file, or --bind 127.0.0.1");
  }
}

steady_clock::time_point end_of_wait(const cli::RunOptions& options) {
  constexpr std::chrono::hours kLongest(24 * 365 * 100);
  return steady_clock::now() +
         std::min<std::chrono::nanoseconds>(options.wait.value_or(kLongest), kLongest);
}

std::string tell_of_wait(const cli::RunOptions& options) {
  return fmt::format("no client has come for {} (--wait)",
                     format_time(options.wait.value_or(std::chrono::nanoseconds())));
}

// The process that serves one client of a server that stays.
class Session {
 public:
  // Forks. In the child, `server` is closed, and the constructor never returns.
  Session(const Invocation& invocation, std::optional<control::Server>& server,
          control::Handshake client)
      : console_(invocation.console),
        peer_(client.peer),
        socket_(server.value().admit(std::move(client))) {
    auto [parents_end, childs_end] = control::make_socket_pair();
    pid_ = ::fork();
    if (pid_ < 0) throw_errno("cannot start a process for the client");
    if (pid_ > 0) {
      end_ = std::move(parents_end);
      return;
    }
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    server.reset();
    std::_Exit(serve_client(invocation));
  }

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Waits for the process, which ends by itself once its client has gone.
  ~Session() {
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status)) log("the server's process " + control::describe_status(status));
  }

  // Can be read once the process has ended.
  const host::FileDescriptor& end() const { return end_; }

  bool has_client_left() const {
    pollfd entry{socket_.get(), POLLRDHUP, 0};
    return ::poll(&entry, 1, 0) > 0;
  }

 private:
  int serve_client(const Invocation& invocation) noexcept {
    try {
      Rank rank(invocation, describe_server(invocation), 2, Rank::Kind::staying_server);
      rank.channel().add_upstream(std::move(socket_));
      log(rank.serve_capped_client());
      return EXIT_SUCCESS;
    } catch (const std::exception& error) {
      log(error.what());
      return EXIT_FAILURE;
    }
  }

  void log(std::string_view outcome) {
    console_.tell(fmt::format("{} client {}, for {}: {}", started_, peer_,
                              format_time(steady_clock::now() - start_), outcome));
  }

  Console& console_;
  std::string peer_;
  std::string started_ = utc_now();
  steady_clock::time_point start_ = steady_clock::now();
  host::FileDescriptor socket_;
  host::FileDescriptor end_;
  pid_t pid_ = 0;
};

ExitCode serve_client_after_client(const Invocation& invocation,
                                   std::optional<control::Server>& server) {
  const cli::RunOptions& options = invocation.line.run;
  const auto tell = [&](const std::string& news) {
    invocation.console.tell(utc_now() + ' ' + news);
  };
  std::optional<Session> session;
  bool has_served = false;
  for (;;) {
    std::optional<control::Handshake> client =
        session ? server.value().await_client(tell, steady_clock::time_point::max(), session->end())
                : server.value().await_client(tell, end_of_wait(options));
    if (!client && !session) break;
    if (client && session && !session->has_client_left()) {
      control::Server::turn_away_as_busy(*client);
      tell(fmt::format("client {}: turned away, since the server is busy", client->peer));
      continue;
    }
    session.reset();
    if (!client) continue;
    try {
      session.emplace(invocation, server, std::move(*client));
      has_served = true;
    } catch (const std::runtime_error& error) {
      tell(error.what());
    }
  }
  invocation.console.complain(tell_of_wait(options));
  return has_served ? ExitCode::success : ExitCode::failure;
}

}  // namespace

control::Token read_token(const Invocation& invocation) {
  const std::optional<std::string>& file = invocation.line.run.token_file;
  control::Token token = file ? control::Token::read(*file) : control::Token();
  if (token.is_easy_to_guess()) {
    invocation.console.complain(
        "warning: a secret of under 16 bytes can be guessed from a recorded connection; make one "
        "with `openssl rand -hex 32`");
  }
  return token;
}

ExitCode serve(const Invocation& invocation) {
  const cli::RunOptions& options = invocation.line.run;
  HostInfo own = describe_server(invocation);
  std::optional<control::Server> server(
      std::in_place, options.bind.value_or(options.ipv6 ? "::" : "0.0.0.0"),
      options.port.value_or(cli::kDefaultPort), read_token(invocation));
  announce(invocation, *server);
  if (options.keeps_serving) return serve_client_after_client(invocation, server);

  Console& console = invocation.console;
  std::optional<control::Handshake> client = server->await_client(
      [&](const std::string& news) { console.tell(news); }, end_of_wait(options));
  if (!client) throw std::runtime_error(tell_of_wait(options));
  console.tell("Accepted connection from " + client->peer);
  host::FileDescriptor socket = server->admit(std::move(*client));
  server.reset();
  Rank rank(invocation, std::move(own), 2, Rank::Kind::server);
  rank.channel().add_upstream(std::move(socket));
  return rank.follow();
}

}  // namespace perftest::app
