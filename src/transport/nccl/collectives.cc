#include "transport/nccl/collectives.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "transport/nccl/communicator.h"

namespace perftest::nccl {
namespace {

DataType data_type_of(ScalarType scalar) {
  switch (scalar) {
    case ScalarType::i8: return DataType::i8;
    case ScalarType::i32: return DataType::i32;
    case ScalarType::u32: return DataType::u32;
    case ScalarType::i64: return DataType::i64;
    case ScalarType::u64: return DataType::u64;
    case ScalarType::bf16: return DataType::bf16;
    case ScalarType::f32: return DataType::f32;
    case ScalarType::f64: return DataType::f64;
    // NCCL has no integers of 16 bits, but can move them as any type of that size.
    case ScalarType::i16:
    case ScalarType::u16:
    case ScalarType::f16: return DataType::f16;
    case ScalarType::u8:
    case ScalarType::none: return DataType::u8;
  }
  return DataType::u8;
}

Operation operation_of(Reduction op) {
  switch (op) {
    case Reduction::sum: return Operation::sum;
    case Reduction::prod: return Operation::prod;
    case Reduction::min: return Operation::min;
    case Reduction::max: return Operation::max;
  }
  return Operation::sum;
}

// What NCCL's calls take of a row.
struct CallArguments {
  const Library& library;
  const Communicator& communicator;
  Comm comm;
  StreamHandle stream;
  std::uint64_t bytes;
  std::size_t count;
  DataType type;
  Operation op;
  int root;
  int rank;
  int ranks;
};

// Queues one call.
using Call = Result (*)(const CallArguments& with, const std::byte* source, std::byte* result);

class QueuedCall final : public device::CollectiveCall {
 public:
  QueuedCall(const device::CollectiveConfig& config, Call call, const std::string& name)
      : communicator_(Communicator::of(Library::of(config.spec.initiator.gpu_backend()),
                                       config.connection, config.connection.rank, config.ranks)),
        with_{communicator_->library,
              *communicator_,
              communicator_->get(),
              communicator_->stream().handle(),
              config.spec.size_bytes,
              config.count(),
              data_type_of(config.spec.type.scalar),
              operation_of(config.spec.op),
              config.spec.root,
              config.connection.rank,
              config.ranks},
        call_(call),
        name_(name),
        action_("run " + name),
        uses_graphs_(config.spec.graph),
        check_(
            [job = config.connection.job, throw_if_stopped = config.connection.throw_if_stopped] {
              if (job != nullptr) job->attend();
              throw_if_stopped();
            }) {}

  // NCCL waits, as a communicator ends, for all graphs of its work to be destroyed.
  ~QueuedCall() override {
    graphs_.clear();
    communicator_->abort_if_busy();
  }

  // NCCL connects the ranks in its first call, which may take long.
  void connect(const device::Address& /*next*/) override { barrier(); }

  void barrier() override {
    communicator_->run([this] { communicator_->queue_barrier(); }, check_);
  }

  // A graph's first launch also uploads it to the GPU.
  bool prepare(const device::Calls& calls) override {
    if (!uses_graphs_ || graphs_.contains(calls.count)) return false;
    communicator_->run(
        [&] {
          auto graph = communicator_->stream().capture([&] { queue(calls); });
          graphs_.emplace(calls.count, std::move(graph)).first->second->launch();
        },
        check_);
    return true;
  }

  void run(const device::Calls& calls) override {
    communicator_->run([&] { uses_graphs_ ? graphs_.at(calls.count)->launch() : queue(calls); },
                       check_);
  }

  Path path() const override {
    return {.description = fmt::format("{}, {}", name_, with_.library.release()),
            .hides_lanes = true};
  }

 private:
  void queue(const device::Calls& calls) const {
    calls.each([this](const std::byte* source, std::byte* result) {
      with_.library.require(call_(with_, source, result), action_);
    });
  }

  std::shared_ptr<Communicator> communicator_;
  CallArguments with_;
  Call call_;
  std::string name_;
  std::string action_;
  bool uses_graphs_;
  std::function<void()> check_;
  std::map<std::uint64_t, std::unique_ptr<gpu::Graph>> graphs_;  // by their number of calls
};

Result allreduce(const CallArguments& with, const std::byte* source, std::byte* result) {
  return with.library.all_reduce(source, result, with.count, with.type, with.op, with.comm,
                                 with.stream);
}

Result reduce(const CallArguments& with, const std::byte* source, std::byte* result) {
  return with.library.reduce(source, result, with.count, with.type, with.op, with.root, with.comm,
                             with.stream);
}

Result broadcast(const CallArguments& with, const std::byte* source, std::byte* result) {
  return with.library.broadcast(source, result, with.count, with.type, with.root, with.comm,
                                with.stream);
}

Result allgather(const CallArguments& with, const std::byte* source, std::byte* result) {
  return with.library.all_gather(source, result, with.count, with.type, with.comm, with.stream);
}

Result reduce_scatter(const CallArguments& with, const std::byte* source, std::byte* result) {
  return with.library.reduce_scatter(source, result, with.count, with.type, with.op, with.comm,
                                     with.stream);
}

// Sends and receives that depend on each other must be in one group, which must always be ended.
template <class Body>
Result in_group(const CallArguments& with, const Body& body) {
  if (const Result started = with.library.group_start(); started != 0) return started;
  const Result queued = body();
  const Result ended = with.library.group_end();
  return queued != 0 ? queued : ended;
}

Result exchange(const CallArguments& with, const std::byte* source, int to, std::byte* result,
                int from) {
  const Result sent = with.library.send(source, with.count, with.type, to, with.comm, with.stream);
  if (sent != 0) return sent;
  return with.library.recv(result, with.count, with.type, from, with.comm, with.stream);
}

Result alltoall(const CallArguments& with, const std::byte* source, std::byte* result) {
  return in_group(with, [&] {
    Result queued = 0;
    for (int peer = 0; peer < with.ranks && queued == 0; ++peer) {
      const std::uint64_t offset = static_cast<std::uint64_t>(peer) * with.bytes;
      queued = exchange(with, source + offset, peer, result + offset, peer);
    }
    return queued;
  });
}

Result sendrecv(const CallArguments& with, const std::byte* source, std::byte* result) {
  return in_group(with, [&] {
    return exchange(with, source, (with.rank + 1) % with.ranks, result,
                    (with.rank + with.ranks - 1) % with.ranks);
  });
}

Result barrier(const CallArguments& with, const std::byte* /*source*/, std::byte* /*result*/) {
  with.communicator.queue_barrier();
  return 0;
}

std::string why_type_unsupported(const Spec& spec, int /*ranks*/) {
  const bool is_short_integer =
      spec.type.scalar == ScalarType::i16 || spec.type.scalar == ScalarType::u16;
  return spec.test->collective.value().reduces && is_short_integer
             ? "NCCL reduces no integers of 16 bits"
             : "";
}

device::Collective entry_for(Call call, const std::string& name,
                             device::InPlace in_place = device::InPlace::on_request) {
  return {.make =
              [call, name](const device::CollectiveConfig& config) {
                return std::make_unique<QueuedCall>(config, call, name);
              },
          .in_place = in_place,
          .has_graphs = true,
          .why_unsupported = why_type_unsupported};
}

}  // namespace

device::Collectives collectives() {
  constexpr auto kNotInPlace = device::InPlace::unchecked;
  return {{"allreduce", entry_for(allreduce, "ncclAllReduce")},
          {"reduce", entry_for(reduce, "ncclReduce")},
          {"broadcast", entry_for(broadcast, "ncclBroadcast")},
          {"allgather", entry_for(allgather, "ncclAllGather")},
          {"reduce_scatter", entry_for(reduce_scatter, "ncclReduceScatter")},
          {"alltoall", entry_for(alltoall, "ncclSend and ncclRecv with each rank", kNotInPlace)},
          {"sendrecv", entry_for(sendrecv, "ncclSend and ncclRecv", kNotInPlace)},
          {"barrier", entry_for(barrier, "ncclAllReduce of 4 bytes")}};
}

}  // namespace perftest::nccl
