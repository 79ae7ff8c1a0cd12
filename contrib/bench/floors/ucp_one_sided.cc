// Bare loops of 8-byte UCP operations between two processes. Each prints its operations a second.
//   put   ucp_put_nbx, with one flush at the end
//   get   ucp_get_nbx, each of which ends before the next one starts
//   fadd  the same with a fetch-and-add
#include <ucp/api/ucp.h>

#include <array>
#include <atomic>
#include <string_view>

#include "floor.h"

namespace {

using namespace floors;

// Where the two processes meet.
struct Board {
  std::array<char, 16384> address;
  std::array<char, 4096> key;
  std::uint64_t destination;
  std::atomic<bool> published;
  std::atomic<bool> finished;
};

constexpr std::uint64_t kPayload = 0x0123456789abcdef;

// perftest reads its clock every 500 to 1500 ns, which is at least this often at over 12 ns a call.
constexpr std::uint64_t kGroup = 128;

void check(ucs_status_t status) { require(status == UCS_OK, ucs_status_string(status)); }

// Lasts as long as the process.
struct Ucp {
  ucp_context_h context = nullptr;
  ucp_worker_h worker = nullptr;

  Ucp() {
    ucp_params_t features{};
    features.field_mask = UCP_PARAM_FIELD_FEATURES;
    features.features = UCP_FEATURE_RMA | UCP_FEATURE_AMO64;
    check(ucp_init(&features, nullptr, &context));
    const ucp_worker_params_t single_threaded{};
    check(ucp_worker_create(context, &single_threaded, &worker));
  }

  void complete(ucs_status_ptr_t request) const {
    if (request == nullptr) return;
    if (UCS_PTR_IS_ERR(request)) check(UCS_PTR_STATUS(request));
    while (ucp_request_check_status(request) == UCS_INPROGRESS) ucp_worker_progress(worker);
    check(ucp_request_check_status(request));
    ucp_request_free(request);
  }
};

void be_target(Board& board, std::string_view operation) {
  const Ucp ucp;
  // Only memory that UCX allocated can be mapped by the peer.
  ucp_mem_map_params_t mapping{};
  mapping.field_mask = UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS;
  mapping.length = 4096;
  mapping.flags = UCP_MEM_MAP_ALLOCATE;
  ucp_mem_h memory = nullptr;
  check(ucp_mem_map(ucp.context, &mapping, &memory));
  ucp_mem_attr_t region{};
  region.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS;
  check(ucp_mem_query(memory, &region));

  ucp_address_t* address = nullptr;
  void* key = nullptr;
  std::size_t address_bytes = 0;
  std::size_t key_bytes = 0;
  check(ucp_worker_get_address(ucp.worker, &address, &address_bytes));
  check(ucp_rkey_pack(ucp.context, memory, &key, &key_bytes));
  require(address_bytes <= board.address.size() && key_bytes <= board.key.size(),
          "the address or key is too long");
  std::memcpy(board.address.data(), address, address_bytes);
  std::memcpy(board.key.data(), key, key_bytes);
  board.destination = reinterpret_cast<std::uintptr_t>(region.address);
  board.published = true;

  // Spinning would slow the initiator where the two CPUs share a core.
  while (!board.finished) {
    if (ucp_worker_progress(ucp.worker) == 0) ::usleep(1000);
  }
  require(operation != "put" || std::memcmp(region.address, &kPayload, sizeof kPayload) == 0,
          "no put arrived");
}

void be_initiator(Board& board, std::string_view operation, std::uint64_t iterations) {
  const Ucp ucp;
  while (!board.published) ::usleep(100);
  ucp_ep_params_t peer{};
  peer.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  peer.address = reinterpret_cast<const ucp_address_t*>(board.address.data());
  ucp_ep_h endpoint = nullptr;
  ucp_rkey_h key = nullptr;
  check(ucp_ep_create(ucp.worker, &peer, &endpoint));
  check(ucp_ep_rkey_unpack(endpoint, board.key.data(), &key));

  const auto put = [ucp, endpoint, key, to = board.destination](std::uint64_t count) {
    const ucp_request_param_t plain{};
#pragma GCC unroll 4
    for (; count > 0; --count) {
      void* request = ucp_put_nbx(endpoint, &kPayload, sizeof kPayload, to, key, &plain);
      if (request != nullptr) [[unlikely]] {
        ucp.complete(request);
      }
    }
    ucp.complete(ucp_worker_flush_nbx(ucp.worker, &plain));
  };
  const std::uint64_t word = board.destination;
  std::uint64_t fetched = 0;
  const ucp_request_param_t plain_get{};
  const auto get = one_at_a_time<kGroup>([=, &fetched, &plain_get] {
    ucp.complete(ucp_get_nbx(endpoint, &fetched, sizeof fetched, word, key, &plain_get));
  });

  static constexpr std::uint64_t kOne = 1;
  ucp_request_param_t fetching{};
  fetching.op_attr_mask = UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_REPLY_BUFFER;
  fetching.datatype = ucp_dt_make_contig(sizeof kOne);
  fetching.reply_buffer = &fetched;
  const auto fetch_and_add = one_at_a_time<kGroup>([=, &fetching] {
    ucp.complete(ucp_atomic_op_nbx(endpoint, UCP_ATOMIC_OP_ADD, &kOne, 1, word, key, &fetching));
  });

  for_each_figure([&] {
    print(1 / (operation == "put"   ? seconds_each(iterations, put)
               : operation == "get" ? seconds_each(iterations, get)
                                    : seconds_each(iterations, fetch_and_add)));
  });
  board.finished = true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view operation = argc == 5 ? argv[1] : "";
  require(operation == "put" || operation == "get" || operation == "fadd",
          "usage: ucp_one_sided put|get|fadd CPU_A CPU_B ITERATIONS");
  auto& board = *static_cast<Board*>(map(sizeof(Board), MAP_SHARED));
  run_pair(
      number(argv[2]), number(argv[3]), [&] { be_initiator(board, operation, number(argv[4])); },
      [&] { be_target(board, operation); });
}
