// The stand-in's collectives, sends and receives. Each is queued on its stream, and checks that all
// ranks have made the same call.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "cuda_double/memory.h"
#include "cuda_double/nccl/communicator.h"

namespace nccl_double {
namespace {

template <class Action>
auto with_type(ncclDataType_t type, const Action& action) {
  switch (type) {
    case ncclInt8: return action(std::int8_t{});
    case ncclUint8: return action(std::uint8_t{});
    case ncclInt32: return action(std::int32_t{});
    case ncclUint32: return action(std::uint32_t{});
    case ncclInt64: return action(std::int64_t{});
    case ncclUint64: return action(std::uint64_t{});
    case ncclFloat16: return action(__half{});
    case ncclBfloat16: return action(__nv_bfloat16{});
    case ncclFloat32: return action(float{});
    case ncclFloat64: return action(double{});
    default: throw Misuse("no such type");
  }
}

std::size_t bytes_of(std::size_t count, ncclDataType_t type) {
  return count * with_type(type, [](auto scalar) { return sizeof scalar; });
}

template <class Scalar>
Scalar combined(Scalar left, Scalar right, ncclRedOp_t op) {
  // Integers wrap round, and the short floating-point types round once for each step.
  using Wide = std::conditional_t<std::is_integral_v<Scalar>, std::uint64_t, double>;
  // NOLINTBEGIN(bugprone-signed-char-misuse): these are numbers, whose sign is to be kept
  const auto one = static_cast<Wide>(left);
  const auto other = static_cast<Wide>(right);
  // NOLINTEND(bugprone-signed-char-misuse)
  if (op == ncclSum) return static_cast<Scalar>(one + other);
  if (op == ncclProd) return static_cast<Scalar>(one * other);
  if (op == ncclMax) return left < right ? right : left;
  if (op == ncclMin) return left < right ? left : right;
  throw Misuse("no such operation");
}

Bytes reduction_of(const std::vector<Bytes>& all, ncclDataType_t type, ncclRedOp_t op) {
  Bytes result = all.front();
  with_type(type, [&]<class Scalar>(Scalar) {
    auto* sums = reinterpret_cast<Scalar*>(result.data());
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      const auto* more = reinterpret_cast<const Scalar*>(all[rank].data());
      for (std::size_t i = 0; i < result.size() / sizeof(Scalar); ++i) {
        sums[i] = combined(sums[i], more[i], op);
      }
    }
  });
  return result;
}

// A buffer of the caller's, as the stand-in can reach it.
std::span<std::byte> reach(const Communicator& comm, const void* start, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uint64_t>(start);
  const cuda_double::AllocationPointer allocation = cuda_double::find_allocation(address);
  if (!allocation || !cuda_double::can_access(comm.gpu, *allocation)) {
    throw Misuse("a buffer is out of the GPU's reach");
  }
  if (address - allocation->start + bytes > allocation->bytes)
    throw Misuse("a buffer is too short");
  return {cuda_double::contents_of(address, bytes), bytes};
}

// Buffers may overlap only in the one way that NCCL calls in place.
void require_apart_or_at(std::span<std::byte> whole, std::span<std::byte> part,
                         std::size_t offset) {
  const bool overlap =
      part.data() < whole.data() + whole.size() && whole.data() < part.data() + part.size();
  if (overlap && part.data() != whole.data() + offset) throw Misuse("the buffers overlap");
}

Bytes bytes_from(std::span<const std::byte> bytes) { return {bytes.begin(), bytes.end()}; }

void require_same_call(Communicator& comm, const std::string& call) {
  const Bytes own = bytes_from(std::as_bytes(std::span(call)));
  for (const Bytes& each : comm.exchange(own)) {
    if (each != own) throw Misuse("the ranks have made different calls, such as " + call);
  }
}

struct Message {
  std::span<std::byte> buffer;
  int peer;
  bool is_sent;
};

struct Group {
  int depth = 0;
  ncclComm_t comm = nullptr;
  cudaStream_t stream = nullptr;
  std::vector<Message> messages;
};

thread_local Group group;

// What a collective gives a rank, from the sources of all.
using Outcome = std::function<Bytes(const std::vector<Bytes>& sources)>;

struct Call {
  const char* name;
  std::size_t count;
  ncclDataType_t type;
  ncclRedOp_t op;
  int root;
};

void enqueue_collective(Communicator& comm, cudaStream_t stream, const Call& call,
                        std::span<std::byte> source, std::span<std::byte> result,
                        const Outcome& outcome) {
  if (group.depth > 0) throw Misuse("the stand-in has no collectives inside groups");
  if (call.root < 0 || call.root >= comm.ranks) throw Misuse("no such root");
  const std::size_t own_piece = bytes_of(call.count, call.type) * static_cast<unsigned>(comm.rank);
  const bool are_alike = source.size() == result.size();
  source.size() > result.size() ? require_apart_or_at(source, result, own_piece)
                                : require_apart_or_at(result, source, are_alike ? 0 : own_piece);
  const std::string text = std::string(call.name) + " of " + std::to_string(call.count) +
                           ", type " + std::to_string(call.type) + ", op " +
                           std::to_string(call.op) + ", root " + std::to_string(call.root);
  comm.enqueue(stream, [&comm, text, source, result, outcome] {
    require_same_call(comm, text);
    std::ranges::copy(outcome(comm.exchange(bytes_from(source))), result.begin());
  });
}

// The stand-in takes all ranks to be in the group, each with one message at most to and from a
// peer.
void exchange_messages(Communicator& comm, const std::vector<Message>& messages) {
  require_same_call(comm, "a group of sends and receives");
  const auto find = [&](int peer, bool is_sent) -> std::span<std::byte> {
    const auto found = std::ranges::find_if(messages, [&](const Message& each) {
      return each.peer == peer && each.is_sent == is_sent;
    });
    return found == messages.end() ? std::span<std::byte>() : found->buffer;
  };
  for (int receiver = 0; receiver < comm.ranks; ++receiver) {
    const std::vector<Bytes> sent = comm.exchange(bytes_from(find(receiver, true)));
    for (int sender = 0; sender < comm.ranks && receiver == comm.rank; ++sender) {
      const Bytes& data = sent[static_cast<std::size_t>(sender)];
      if (find(sender, false).size() != data.size()) throw Misuse("a send matches no receive");
      std::ranges::copy(data, find(sender, false).begin());
    }
  }
}

ncclResult_t add_message(const void* buffer, std::size_t bytes, int peer, bool is_sent,
                         ncclComm_t handle, cudaStream_t stream) {
  return answer([&] {
    const Communicator& comm = Communicator::of(handle);
    if (group.depth == 0) throw Misuse("a send or a receive outside a group waits for its peer");
    if (peer < 0 || peer >= comm.ranks) throw Misuse("no such peer");
    const Message message{reach(comm, buffer, bytes), peer, is_sent};
    for (const Message& other : group.messages) {
      // nccl-tests times a send and a receive of the very same buffer, whose result is undefined.
      if (!is_sent || !other.is_sent) require_apart_or_at(other.buffer, message.buffer, 0);
    }
    group.comm = handle;
    group.stream = stream;
    group.messages.push_back(message);
  });
}

}  // namespace
}  // namespace nccl_double

using namespace nccl_double;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

ncclResult_t ncclAllReduce(const void* source, void* result, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t handle, cudaStream_t stream) {
  return answer([&] {
    Communicator& comm = Communicator::of(handle);
    const std::size_t bytes = bytes_of(count, type);
    enqueue_collective(comm, stream, {"ncclAllReduce", count, type, op, 0},
                       reach(comm, source, bytes), reach(comm, result, bytes),
                       [=](const auto& all) { return reduction_of(all, type, op); });
  });
}

ncclResult_t ncclReduce(const void* source, void* result, std::size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t handle, cudaStream_t stream) {
  return answer([&] {
    Communicator& comm = Communicator::of(handle);
    const std::size_t bytes = bytes_of(count, type);
    const bool is_root = comm.rank == root;
    enqueue_collective(
        comm, stream, {"ncclReduce", count, type, op, root}, reach(comm, source, bytes),
        reach(comm, result, bytes),
        [=](const auto& all) { return is_root ? reduction_of(all, type, op) : Bytes(); });
  });
}

ncclResult_t ncclBroadcast(const void* source, void* result, std::size_t count, ncclDataType_t type,
                           int root, ncclComm_t handle, cudaStream_t stream) {
  return answer([&] {
    Communicator& comm = Communicator::of(handle);
    const std::size_t bytes = bytes_of(count, type);
    enqueue_collective(comm, stream, {"ncclBroadcast", count, type, ncclSum, root},
                       reach(comm, source, bytes), reach(comm, result, bytes),
                       [=](const auto& all) { return all[static_cast<std::size_t>(root)]; });
  });
}

ncclResult_t ncclAllGather(const void* source, void* result, std::size_t count, ncclDataType_t type,
                           ncclComm_t handle, cudaStream_t stream) {
  return answer([&] {
    Communicator& comm = Communicator::of(handle);
    const std::size_t bytes = bytes_of(count, type);
    enqueue_collective(comm, stream, {"ncclAllGather", count, type, ncclSum, 0},
                       reach(comm, source, bytes),
                       reach(comm, result, bytes * static_cast<unsigned>(comm.ranks)),
                       [](const std::vector<Bytes>& all) {
                         Bytes joined;
                         for (const Bytes& each : all) {
                           joined.insert(joined.end(), each.begin(), each.end());
                         }
                         return joined;
                       });
  });
}

ncclResult_t ncclReduceScatter(const void* source, void* result, std::size_t count,
                               ncclDataType_t type, ncclRedOp_t op, ncclComm_t handle,
                               cudaStream_t stream) {
  return answer([&] {
    Communicator& comm = Communicator::of(handle);
    const std::size_t bytes = bytes_of(count, type);
    const std::size_t own_piece = bytes * static_cast<unsigned>(comm.rank);
    enqueue_collective(comm, stream, {"ncclReduceScatter", count, type, op, 0},
                       reach(comm, source, bytes * static_cast<unsigned>(comm.ranks)),
                       reach(comm, result, bytes), [=](const auto& all) {
                         const Bytes whole = reduction_of(all, type, op);
                         return bytes_from(std::span(whole).subspan(own_piece, bytes));
                       });
  });
}

ncclResult_t ncclSend(const void* source, std::size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return add_message(source, bytes_of(count, type), peer, true, comm, stream);
}

ncclResult_t ncclRecv(void* result, std::size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return add_message(result, bytes_of(count, type), peer, false, comm, stream);
}

ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  return answer([&] {
    if (group.depth == 0) throw Misuse("ncclGroupEnd without ncclGroupStart");
    if (--group.depth > 0 || group.messages.empty()) return;
    const Group ended = std::exchange(group, {});
    Communicator& comm = Communicator::of(ended.comm);
    comm.enqueue(ended.stream, [&comm, ended] { exchange_messages(comm, ended.messages); });
  });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
