#include "support/two_ranks.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <cmath>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <thread>
#include <utility>

#include "host/describe.h"
#include "host/limits.h"
#include "run/coordinator.h"
#include "run/pooling.h"
#include "run/worker.h"
#include "support/rows.h"
#include "support/wire.h"

namespace perftest::test {
namespace {

// A thread cannot be killed, so end() closes the worker's socket and waits for it to notice.
class WorkerThread final : public control::WorkerProcess {
 public:
  WorkerThread(host::FileDescriptor socket, const device::Registry& registry)
      : socket_(std::move(socket)), thread_([this, &registry] {
          // ThreadSanitizer follows a socket through dup(), but not through fcntl().
          run::work_for_supervisor(host::FileDescriptor(::dup(socket_.get())), registry, {});
          ::shutdown(socket_.get(), SHUT_RDWR);
        }) {}

  ~WorkerThread() override { end(); }

  std::string end() override {
    ::shutdown(socket_.get(), SHUT_RDWR);
    if (thread_.joinable()) thread_.join();
    return {};
  }

  std::string take_last_message() override { return {}; }

 private:
  host::FileDescriptor socket_;
  std::thread thread_;
};

struct ThreadRank {
  ThreadRank(const HostInfo& own, int size, const device::Registry& registry)
      : channel(loop, own, size, kDefaultTimeout),
        supervisor(loop, channel, kDefaultTimeout,
                   [&registry](control::EventLoop& /*loop*/, host::FileDescriptor socket,
                               const Variables& /*variables*/) {
                     return std::make_unique<WorkerThread>(std::move(socket), registry);
                   }) {}

  std::vector<control::Supervisor::EndedTask> follow(host::FileDescriptor upstream) {
    channel.add_upstream(std::move(upstream));
    loop.run_until([this] {
      return supervisor.dismissal() || channel.state_of(0) == control::Channel::State::lost;
    });
    supervisor.end_workers(false);
    const auto tasks = supervisor.take_ended_tasks();
    return {tasks.begin(), tasks.end()};
  }

  void connect_to(host::FileDescriptor socket, const RankSettings& settings) {
    if (settings.on_frame) {
      auto [near, far] = control::make_socket_pair();
      Wire& wire = wires.emplace_back(loop, std::array{std::move(far), std::move(socket)});
      wire.passes = [&settings](const control::Frame& frame) {
        settings.on_frame(frame);
        return true;
      };
      socket = std::move(near);
    }
    channel.add_downstream(std::move(socket));
  }

  std::vector<Record> lead(const cli::Plan& plan, const RankSettings& settings,
                           const std::vector<HostInfo>& hosts, const Inventory& inventory) {
    loop.run_until([this] { return channel.count(control::Channel::State::absent) == 0; });
    run::Coordinator coordinator(loop, channel,
                                 {.hosts = hosts,
                                  .inventory = inventory,
                                  .tasks = {.interrupted = settings.interrupted,
                                            .shows_progress = settings.progress != nullptr,
                                            .shows_interim = settings.shows_interim}});
    std::vector<Record> records;
    for (const Row& row : plan.rows) {
      std::map<std::size_t, Record> by_index;
      std::map<std::size_t, std::vector<Point>> series;
      run::RowSink sink{[&](std::size_t index, Measurement round, bool was_started) {
        run::Rounds rounds(row.spec, /*repeats=*/false);
        rounds.add(std::move(round), was_started);
        by_index[index] = rounds.record();
        by_index[index].series = std::move(series[index]);
      }};
      sink.add_points = [&](std::size_t index, const Record&,
                            std::span<const PointFigures> points) {
        for (const PointFigures& each : points) series[index].push_back(each.point);
      };
      if (settings.progress) sink.show_progress = settings.progress;
      coordinator.run(row.spec, row.options, 0, sink);
      for (auto& [index, record] : by_index) records.push_back(std::move(record));
    }
    coordinator.tasks().dismiss(ExitCode::success);
    supervisor.end_workers(false);
    return records;
  }

  control::EventLoop loop;
  std::list<Wire> wires;
  control::Channel channel;
  control::Supervisor supervisor;
};

}  // namespace

Results run_rows(std::string_view line, const device::Registry& registry, const Adjust& adjust,
                 int ranks) {
  const cli::Plan plan = plan_of(line, registry.inventory);
  static const host::Topology topology;
  host::raise_open_file_limit();
  std::vector<RankSettings> settings;
  std::vector<HostInfo> hosts;
  for (int rank = 0; rank < ranks; ++rank) {
    settings.push_back({host::describe(topology, rank, topology.bound_cpus(),
                                       registry.inventory.tuning_variables())});
    if (adjust) adjust(settings.back());
    hosts.push_back(settings.back().self);
  }
  const int size = settings.front().peer_is_thread ? 1 : ranks;

  // If the leader throws, its sockets close before the followers are waited for.
  std::vector<std::future<std::vector<control::Supervisor::EndedTask>>> followers;
  Results results;
  {
    ThreadRank leader(hosts.front(), size, registry);
    for (std::size_t rank = 1; std::cmp_less(rank, size); ++rank) {
      std::array ends = control::make_socket_pair();
      leader.connect_to(std::move(ends[0]), settings.front());
      followers.push_back(
          std::async(std::launch::async, [&, rank, socket = std::move(ends[1])]() mutable {
            return ThreadRank(hosts[rank], size, registry).follow(std::move(socket));
          }));
    }
    results.leader = leader.lead(plan, settings.front(), hosts, registry.inventory);
  }
  for (auto& follower : followers) results.follower = follower.get();
  return results;
}

Record run_row(std::string_view line, const device::Registry& registry, const Adjust& adjust) {
  const Results results = run_rows(line, registry, adjust);
  EXPECT_EQ(results.leader.size(), 1U) << line;
  for (const control::Supervisor::EndedTask& task : results.follower) {
    EXPECT_EQ(results.leader.at(0).status, task.status) << line;
  }
  return results.leader.at(0);
}

Record run_row(std::string_view line, Model& model) {
  return run_row(std::string(line) + " --transport model", registry_with(model));
}

Figures figures_of(const Record& record) {
  if (!record.is_ok()) throw std::runtime_error(summary_of(record));
  const LatencyFigures us = record.latency_us.value_or(LatencyFigures{});
  const auto time = [](double microseconds) { return Seconds(microseconds / 1e6); };
  return {record.warmup_iterations.value(),
          record.iterations.value(),
          record.messages.value_or(0),
          record.bytes.value_or(0),
          Seconds(record.seconds.value()),
          {us.samples, time(us.mean), time(us.min), time(us.p50), time(us.p90), time(us.p99),
           time(us.p999), time(us.max)}};
}

double margin_in(const Record& record) {
  const Interval& interval = record.interval.value();
  return std::log(interval.high / interval.low) / 2;
}

}  // namespace perftest::test
