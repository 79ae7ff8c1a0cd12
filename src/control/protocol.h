// Every message that passes between the processes of a run, and every limit on a wait for one.
// docs/architecture.md draws the sequence.
//
// Each rank has a supervisor, which holds the control channel, and workers, which run the rows.
// Rank 0's supervisor also runs the coordinator. No measured byte travels in these messages.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/errors.h"
#include "core/progress.h"
#include "core/spec.h"
#include "core/totals.h"
#include "core/trace.h"
#include "host/placement.h"

namespace perftest::control {

// A TCP connection opens with this line. The version goes up with any change to the messages, the
// layout of the buffers or the kernels' signalling.
inline constexpr std::string_view kGreeting = "perftest wire 0013\n";

inline constexpr std::size_t kMaxMessageBytes = std::size_t{16} << 20U;

// Limits on waits, beside --timeout.

using Duration = std::chrono::nanoseconds;

// How often a process that must be heard from within `timeout` says that it is there.
constexpr Duration heartbeat_period(Duration timeout) { return timeout / 8; }

// How often a worker reports while a terminal shows the row's progress.
inline constexpr Duration kProgressPeriod = std::chrono::milliseconds(200);
// Beyond --timeout, for a worker to start, and for a set-up call that shows no progress.
inline constexpr Duration kSetUpGrace = std::chrono::seconds(3);
// The same where a GPU's driver may have to start and to compile the kernels.
inline constexpr Duration kGpuSetUpGrace = std::chrono::seconds(120);
// For a worker to stop, and then to close its connections, once its row has failed. This is longer
// than a GPU kernel gets to stop.
inline constexpr Duration kStopLimit = std::chrono::seconds(4);
// The same once a rank of the row is lost, for which the libraries would wait in vain.
inline constexpr Duration kShortStopLimit = std::chrono::milliseconds(400);
// For a process that has no more to do to exit by itself. A profiler may be writing its trace.
inline constexpr Duration kExitLimit = std::chrono::seconds(5);
// For a row to reach its verification after an interrupt.
inline constexpr Duration kInterruptLimit = std::chrono::seconds(2);
// For a row to end after an interrupt under a launcher, which kills its ranks a second later.
inline constexpr Duration kLaunchedInterruptLimit = std::chrono::milliseconds(800);
// For a launcher's ranks to connect to rank 0, once they have its addresses.
inline constexpr Duration kJoinLimit = std::chrono::seconds(5);

// For PMIx or MPI to start or end. Neither shows progress, and MPI takes seconds on a good day.
constexpr Duration launcher_limit(Duration timeout) {
  return std::max<Duration>(timeout, std::chrono::seconds(10));
}

// Between the supervisors, about the channel itself.

struct Introduction {  // to rank 0
  HostInfo host;
  Duration timeout{};
};

struct Welcome {  // the answer
  HostInfo host;
  Duration timeout{};
};

struct Heartbeat {};

// From the coordinator to a supervisor, which passes all but the last on to a worker.

// One member's part in a task.
struct Part {
  int member = 0;
  Role role = Role::initiator;
  HostInfo host;  // the member's own, with the CPUs of `cpus`
  host::CpuSet cpus;
  int partner = 0;  // the other member of its pair; in a test of all ranks, member 0
  HostInfo partner_host;
};

// The ranks that run a row together are a group, and are known in it by their number as members.
// Member 0 leads.
struct GroupInfo {
  int size = 0;
  std::vector<int> ranks{};      // by member; empty if each member's number is its rank
  bool in_step = false;          // several members are timed, so all start each stretch together
  bool shares_memory = false;    // all can map each other's memory
  bool user_picks_path = false;  // some member's environment chooses the network
  bool shares_network = false;   // all have the same network interfaces

  int rank_of(int member) const {
    return ranks.empty() ? member : ranks.at(static_cast<std::size_t>(member));
  }
};

// What a server that stays lets one client have.
struct ClientCaps {
  static constexpr std::uint32_t kMostThreads = 64;
  static constexpr Duration kLongestTimeout = std::chrono::minutes(5);

  std::uint64_t memory_bytes = 0;  // of a row's buffers
  Duration time{};
};

// A rank runs one row at a time, and beside it at most so many tasks of --load.
inline constexpr std::size_t kMostLoadTasks = 8;

struct Task {
  std::uint64_t id = 0;
  RowOptions options;
  RowOptions server_options{};  // filled in by a server's supervisor
  GroupInfo group;
  std::vector<Part> parts;  // two if both sides of a pair are threads of one worker
  std::uint32_t round = 0;  // of --repeat; each gets a fresh worker
  Variables variables{};    // of --vary; other values get a fresh worker too
  Duration timeout{};
  bool uses_mpi = false;  // so the task goes to the worker that owns MPI
  bool traced = false;
  bool shows_progress = false;
  bool shows_interim = false;
  bool is_load = false;              // so the task gets a worker of its own
  std::optional<ClientCaps> caps{};  // filled in by a server's supervisor
};

// Ends the timed run early, but verified.
struct Interrupt {
  std::uint64_t task = 0;
};

// Gives the task up. A worker that has not stopped within `limit` is killed.
struct Cancel {
  std::uint64_t task = 0;
  Duration limit{};
};

// All members have stopped, so each may close its connection. A worker that has not within `limit`
// is killed.
struct Close {
  std::uint64_t task = 0;
  RowStatus status = RowStatus::ok;
  std::string reason;
  Duration limit{};
};

// What a plan's rows ask of MPI, which must be known before MPI starts.
struct MpiNeeds {
  bool has_rows = false;
  bool threaded = false;
  // The transports that have a library to start on top of MPI, each with the bytes to set aside.
  std::map<std::string, std::uint64_t> libraries;
};

// Answered by a JobReply. Starting those libraries may be left to a second such message.
struct StartMpi {
  MpiNeeds needs;
  bool with_libraries = true;
};

// The run is over.
struct Dismiss {
  ExitCode code = ExitCode::success;
  bool finalises_mpi = true;  // false if a rank is missing, for which MPI would wait
};

// From a worker, through its supervisor, to the coordinator.

// Sent at each change of phase, and as the worker's heartbeat.
struct Status {
  std::uint64_t task = 0;
  bool moved = false;  // since the previous one
  Phase phase = Phase::set_up;
  std::uint64_t iterations = 0;  // of this phase
  Seconds elapsed{};             // in this phase
};

// About once a second, the leader's totals so far, which are not verified. Reading them takes time
// from the next stretch where rank 0 shares a sender's CPU, so they come only if the Task asks.
struct Interim {
  std::uint64_t task = 0;
  Measurement so_far;
};

// One member's share of the next points of --every.
struct Points {
  std::uint64_t task = 0;
  int member = 0;
  std::vector<PointTotals> points;
  bool are_last = false;
};

// Sent before the member stops its threads, since that may hang.
struct Failure {
  std::uint64_t task = 0;
  int member = 0;
  RowStatus status = RowStatus::failed;
  std::string reason;
  Phase phase = Phase::set_up;
};

// The member has stopped, however the row went, and waits for Close.
struct Finished {
  std::uint64_t task = 0;
  int member = 0;
  Measurement measurement;
  Seconds own_time{};  // of this member's work, where the leader's totals have that of all together
  std::vector<TraceSpan> spans;
};

// From a supervisor to the coordinator.

// The task's last message, whether the worker has closed its connections or has ended.
struct Closed {
  std::uint64_t task = 0;
  std::string worker_end{};    // how the worker ended, if it did
  std::string last_message{};  // the last complaint that a library printed during the task
  std::string limit_hint{};    // the resource limit that the failure points to, if any
};

struct Goodbye {};  // the answer to Dismiss

// Between a supervisor and the worker that talks to the launcher.

// All ranks send one. Each publishes `value`, and its JobReply has the values of the ranks in
// `wanted`. It goes through MPI if that has been started, else through PMIx.
struct Exchange {
  std::string value;
  std::vector<int> wanted;
};

struct JobReply {
  std::string error{};  // empty if all went well
  std::vector<std::string> values{};
  int ranks = 0;            // in the job
  bool lacks_pmix = false;  // the error is only that there is no PMIx to go through
};

// What each rank publishes in the first Exchange, and all but rank 0 again in the second.
struct Contact {
  std::string host_name;
  std::string listener_id{};             // which the listener sends after its greeting
  std::uint16_t port = 0;                // 0 if it listens only on its own host, or not at all
  std::vector<std::string> addresses{};  // the best for the control channel first
  std::string secret{};                  // rank 0's, which each connection must answer with
};

// What rank 0 publishes in the second Exchange, once it accepts no more connections.
struct JoinEnd {
  bool over_mpi = false;   // the ranks that have not connected are to go through MPI
  bool needs_mpi = false;  // some row will start it
};

// A frame of the control channel, where MPI has to carry those. The first, which is empty, only
// tells the worker to start looking for them.
struct Carried {
  int from = 0;
  int to = 0;
  std::string payload;
};

// Asks the launcher to end all ranks, some of which no longer answer.
struct AbortJob {
  ExitCode code = ExitCode::failure;
};

// Between the members of a group, through their supervisors and rank 0's.

// The transports that a member could run the row on, best first, and what it has found out about
// its side.
struct Offer {
  std::uint32_t senders = 0;
  std::optional<GpuInfo> gpu{};
  std::vector<std::string> transports{};
  std::string machine_id{};
  bool shares_gpu = false;  // from the leader: some members have the same GPU
};

// For a test that sizes itself. The leader answers with the one size for all.
struct SizeWish {
  std::uint64_t wanted_bytes = 0;
  std::uint64_t most_bytes = 0;
};

// What a peer needs in order to connect, as opaque byte strings.
struct Address {
  std::vector<std::string> parts;
};

// The sender has reached the next point at which the members wait for each other.
struct Reached {};

struct NextStretch {
  std::optional<StretchPlan> plan;  // none ends the phase
  bool ends_point = false;          // the stretches so far complete a point of --every
  // Makes the stretch an open one. This is the time of an iteration in warm-up, or zero.
  std::optional<Seconds> open_with{};
  std::uint32_t routine = 0;  // of the transport, from this stretch on
  bool is_trial = false;      // the stretch only times that routine, and is no part of warm-up
};

// The new count of the open stretch that is running. It reaches the senders without being awaited.
struct Extension {
  StretchPlan extent;
};

// A reading of the sender's steady clock, or a time by the receiver's at which to start.
struct ClockTime {
  Duration time{};
};

// When a member's work in a stretch ended, by its own clock, and how long it took.
struct StretchTime {
  Duration end{};
  std::optional<Seconds> length{};  // none if the member is not timed
};

using StepBody =
    std::variant<Offer, SizeWish, Address, Reached, NextStretch, Extension, ClockTime, StretchTime>;

struct Step {
  std::uint64_t task = 0;
  int from = 0;  // members
  int to = 0;
  StepBody body;
};

using Message =
    std::variant<Introduction, Welcome, Heartbeat, Task, Interrupt, Cancel, Close, StartMpi,
                 Dismiss, Status, Interim, Points, Failure, Finished, Closed, Goodbye, Exchange,
                 JobReply, Contact, JoinEnd, Carried, AbortJob, Step>;

// As JSON: an object whose one key is the name of the message's type.
std::string encode(const Message& message);
// What comes in is input like any other. Throws Malformed.
Message decode(std::string_view text);

// On a socket, a message follows three big-endian 32-bit words: its length, `from` and `to`.
struct Frame {
  // As `to`: for the process at the other end of a supervisor's socket to its worker.
  static constexpr int kNoRank = -1;

  int from = kNoRank;
  int to = kNoRank;
  std::string payload;
};

}  // namespace perftest::control
