// A library to preload, which stands between perftest and UCX, MPI or PMIx and does what the
// variable INTERPOSE says:
//
//   abort, hang  the first process to make a UCP endpoint complains, and aborts or hangs
//   no_pmix      the first PMIx_Init of a process fails, which is perftest's own and not MPI's
//   threads      aborts if the calls below come from more than one thread
//
// The first two need INTERPOSE_MARK, the name of a file that does not exist yet.
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

// Every argument and result of these functions fits a register, and none has more than seven.
using Word = std::intptr_t;
using Function = Word (*)(Word, Word, Word, Word, Word, Word, Word);

bool is_asked_to(std::string_view action) {
  const char* asked = std::getenv("INTERPOSE");
  return asked != nullptr && action == asked;
}

void check_thread(const char* function) {
  static const bool checks = is_asked_to("threads");
  static const pid_t first_thread = ::gettid();
  static std::atomic<bool> has_told = false;
  if (!checks) return;
  if (!has_told.exchange(true)) std::fputs("checking threads\n", stderr);
  if (::gettid() == first_thread) return;
  std::fprintf(stderr, "%s was called from a second thread\n", function);
  std::abort();
}

void fail_once() {
  const char* mark = std::getenv("INTERPOSE_MARK");
  if (mark == nullptr || ::open(mark, O_CREAT | O_EXCL | O_WRONLY, 0600) < 0) return;
  std::puts("ib_log.c:179 Fatal: retry count exceeded");
  std::puts("==== backtrace ====\n 0  /lib/libucs.so.0(ucs_fatal_error_message+0xbc) [0x7f00]");
  if (is_asked_to("abort")) std::abort();
  for (;;) ::pause();
}

bool lacks_pmix() {
  static std::atomic<bool> has_failed = false;
  return is_asked_to("no_pmix") && !has_failed.exchange(true);
}

}  // namespace

#define INTERPOSE(name, before)                                                     \
  extern "C" Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g) {    \
    static const auto real = reinterpret_cast<Function>(::dlsym(RTLD_NEXT, #name)); \
    before;                                                                         \
    return real(a, b, c, d, e, f, g);                                               \
  }
#define CHECK_THREAD(name) INTERPOSE(name, check_thread(#name))

// NOLINTBEGIN(readability-identifier-naming): these are the libraries' names
INTERPOSE(PMIx_Init, if (lacks_pmix()) return -1)
INTERPOSE(ucp_ep_create, check_thread("ucp_ep_create"); fail_once())
CHECK_THREAD(ucp_worker_create)
CHECK_THREAD(ucp_worker_progress)
CHECK_THREAD(ucp_worker_destroy)
CHECK_THREAD(MPI_Init_thread)
CHECK_THREAD(MPI_Isend)
CHECK_THREAD(MPI_Test)
CHECK_THREAD(MPI_Testall)
CHECK_THREAD(MPI_Testsome)
CHECK_THREAD(MPI_Wait)
CHECK_THREAD(MPI_Iprobe)
CHECK_THREAD(MPI_Win_allocate)
CHECK_THREAD(MPI_Win_flush)
CHECK_THREAD(MPI_Barrier)
CHECK_THREAD(MPI_Finalize)
CHECK_THREAD(shmem_putmem)
CHECK_THREAD(shmem_finalize)
// NOLINTEND(readability-identifier-naming)
