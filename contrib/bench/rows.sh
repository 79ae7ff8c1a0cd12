# shellcheck shell=bash disable=SC2154 # run sets $pairs, $against, $cpu_a and $cpu_b
# The table of contrib/bench/run. A title reads "what is measured / what it is set beside, unit".

# fewer ROW...: for the rows that take seconds a run.
fewer() { pairs=$(((pairs + 3) / 4)) "$@"; }

skip() { if selected "$1"; then print_row "$1" 0 '' '' '' '' "skipped: $2"; fi; }

size_name() { numfmt --to=iec --format=%.0f "$1" | sed -E 's/[KMG]/ &i/; s/[0-9]$/& /; s/$/B/'; }

# like_a_floor ITERATIONS: the options for that many, after the warm-up that the bare loops have.
like_a_floor() { echo "-n $1 -w $(($1 / 10))"; }

new_ucx_row() {
  local title='8 B ucp_put_bw / ucx_perftest, both on UCX 1.22, M/s'
  selected "$title" && [[ -z $against ]] || return 0
  if [[ ! -x $new_ucx/bin/ucx_perftest ]]; then
    skip "$title" "no $new_ucx; contrib/install-deps cuda fetches it"
    return
  fi
  if [[ -z ${PERFTEST_NEW_UCX:-} ]]; then
    build new-ucx --with-ucx="$new_ucx" --without-mpi --without-cuda --without-rocm
    PERFTEST_NEW_UCX=$builds/new-ucx/perftest
  fi
  [[ $("$PERFTEST_NEW_UCX" --version) =~ ucx.*\ 1\.22\. ]] || die "$PERFTEST_NEW_UCX does not use UCX 1.22"
  compare "$title" 1e-6 '>=' 1.4 "paired_on_new_ucx messages_per_s $*" "new_ucx_rate $*"
}

sweep_rows() {
  local counted='tag_bw with the file msg_pow2 / ucx_perftest, s' file
  local settled='tag_bw --sizes of msg_pow2, to 1% / ucx_perftest, s'
  for file in /usr/share/{doc/libucx-dev,ucx}/perftest/msg_pow2; do
    [[ -f $file ]] || continue
    fewer compare "$counted" 1 '<=' 1.03 "batch_seconds $file" "ucx_sweep_seconds $file"
    fewer compare "$settled" 1 '<=' 1.0 "sweep_seconds $file" "ucx_sweep_seconds $file"
    return
  done
  skip "$counted" "UCX's batch files are not installed"
  skip "$settled" "UCX's batch files are not installed"
}

# ucp_fetch_row TEST OPERATION: a latency of at most 1.03 is a rate of at least 0.97.
ucp_fetch_row() {
  in_turns compare "8 B $1 / bare loop of one at a time, M/s" 1e-6 '>=' 0.97 \
    "paired messages_per_s -t $1 -s 8 $(like_a_floor 400000)" "floor ucp_one_sided $2 $cpu_a $cpu_b 400000"
}

# every_row TEST: a run lasts for two intervals of --every, which keeps the turns short.
every_row() {
  local stream="paired messages_per_s -t $1 --duration 200ms"
  turn_figures=12 in_turns compare "8 B $1 --every 100ms / without, M/s" 1e-6 '>=' 0.98 "$stream --every 100ms" "$stream"
}

# ucx_latency_row TEST [OPTION...], and the same for ucx_rate_row. The options name a UCT device. Both
# tools sit at the library's floor, so the target is 1.0 and 3% for noise.
ucx_latency_row() {
  local options="-t $* -s 8 -n 200000"
  compare "8 B ${2:+uct }$1 / ucx_perftest, ns" 1e3 '<=' 1.03 "paired latency_us_mean $options" "ucx_latency $options"
}

ucx_rate_row() {
  local options="-t $* -s 8 -n 1000000"
  compare "8 B ${2:+uct }$1 / ucx_perftest, M/s" 1e-6 '>=' 0.97 "paired messages_per_s $options" "ucx_rate $options"
}

ucp_rows() {
  local puts=10000000 options test bytes
  options="-t ucp_put_bw -s 8 -n $puts"
  in_turns compare '8 B ucp_put_bw / bare ucp_put_nbx loop, M/s' 1e-6 '>=' 0.97 \
    "paired messages_per_s -t ucp_put_bw -s 8 $(like_a_floor 2000000)" "floor ucp_one_sided put $cpu_a $cpu_b 2000000"
  ucp_fetch_row ucp_get get
  ucp_fetch_row ucp_fadd fadd
  # An older executable has no --every.
  if [[ -z $against ]]; then
    for test in put_bw tag_bw; do
      every_row "$test"
    done
  fi
  compare '8 B ucp_put_bw / ucx_perftest, M/s' 1e-6 '>=' 1.4 \
    "paired messages_per_s $options" "ucx_rate $options"
  new_ucx_row "$options"

  for test in ucp_put_lat tag_lat tag_sync_lat ucp_am_lat stream_lat; do ucx_latency_row "$test"; done
  for test in tag_bw tag_sync_bw ucp_am_bw stream_bw ucp_add; do ucx_rate_row "$test"; done
  # ucx_perftest has no fence between two of these, so it is ahead by its definition.
  for test in ucp_get ucp_fadd; do ucx_rate_row "$test"; done
  for test in put_lat am_lat add_lat; do ucx_latency_row "$test" -x posix -d memory; done
  for test in put_bw am_bw add_mr; do ucx_rate_row "$test" -x posix -d memory; done

  # Both tools wait for the same copy, so the target is again 1.0 and 3% for noise.
  for test in tag_bw ucp_put_bw; do
    for bytes in $((64 << 10)) $((1 << 20)); do
      options="-t $test -s $bytes -n $(((1 << 30) / bytes))"
      compare "$(size_name "$bytes") $test / ucx_perftest, GB/s" "${bytes}e-9" '>=' 0.97 \
        "paired messages_per_s $options" "ucx_rate $options"
    done
  done
  sweep_rows
}

# copy_row COMMAND BYTES COPIES
copy_row() {
  local floors=("floor copy $cpu_a $* memcpy")
  if grep -qw avx /proc/cpuinfo; then floors+=("floor copy $cpu_a $* non-temporal"); fi
  compare "$(size_name "$2") lsa $1_bw / memcpy or non-temporal, GB/s" 1e-9 '>=' 0.97 \
    "paired bandwidth_bytes_per_s -t $1_bw --transport lsa -s $2 -n $3" "${floors[@]}"
}

lsa_rows() {
  local turns=500000 command
  compare '8 B lsa put_lat / bare cache-line ping-pong, ns' 1e3 '<=' 1.03 \
    "paired latency_us_mean -t put_lat --transport lsa -s 8 -n $turns" \
    "floor cache_line $cpu_a $cpu_b $turns" "floor cache_line $cpu_a $cpu_b $turns call-and-barrier"
  for command in put get; do
    copy_row "$command" $((64 << 10)) 30000
    copy_row "$command" $((1 << 20)) 1000
    copy_row "$command" $((8 << 20)) 80
    copy_row "$command" $((16 << 20)) 40
    copy_row "$command" $((64 << 20)) 12
    fewer copy_row "$command" $((256 << 20)) 8
  done
}

# mpi_stream_rows TEST OPERATION WINDOWS OSU-BENCHMARK [OPTION]: the option is one that --as adds for
# that benchmark.
mpi_stream_rows() {
  local ours
  ours="launched messages_per_s -t $1 --transport mpi -s 8 -O 64 $(like_a_floor $((64 * $3)))"
  in_turns compare "8 B mpi $1 -O 64 / bare sliding window, M/s" 1e-6 '>=' 0.97 \
    "$ours" "mpi_stream_floor $2 sliding 8 64 $3"
  # An older executable has no --confirm-window.
  [[ -n $against ]] || in_turns compare "8 B mpi $1 as $4 / bare confirmed window, M/s" 1e-6 '>=' 0.97 \
    "$ours --confirm-window ${5:-}" "mpi_stream_floor $2 confirmed 8 64 $3"
}

# launched_latency_row TITLE SCALE TEST TRANSPORT FLOOR ITERATIONS [PATH]: PATH is a function like over_tcp.
launched_latency_row() {
  in_turns compare "$1" "$2" '<=' 1.03 \
    "${7:-} launched latency_us_mean -t $3 --transport $4 -s 8 $(like_a_floor "$6")" "${7:-} $5 $6"
}

# pt2pt_row TEST OPERATION
pt2pt_row() {
  launched_latency_row "8 B mpi $1 over osc pt2pt / bare loop, ns" 1e3 \
    "$1" mpi "mpi_latency_floor $2" 10000 over_pt2pt
}

other_transport_rows() {
  local proxy='unpinned messages_per_s -t put_bw --transport proxy -s 8 --duration 150ms'
  compare '8 B mpi tag_lat / NetPIPE, best of 3, ns' 1e3 '<=' 1.0 'mpi_latency 50000' 'netpipe_latency 50000'
  mpi_stream_rows tag_bw send 2000 osu_bw
  mpi_stream_rows put_bw put 5000 osu_put_bw --working-set=4K
  launched_latency_row '8 B shmem put_lat / bare shmem_long_p loop, ns' 1e3 put_lat shmem shmem_floor 50000
  launched_latency_row '8 B shmem put_lat over TCP / the same bare loop, us' 1 \
    put_lat shmem shmem_floor 500 over_tcp
  launched_latency_row '8 B mpi get_lat over TCP / bare MPI_Get loop, us' 1 \
    get_lat mpi 'mpi_latency_floor get' 500 over_tcp
  pt2pt_row get_lat get
  pt2pt_row put_flush_lat put
  pt2pt_row fadd fadd
  compare '8 B proxy put_bw -F 16 / -F 1, M/s' 1e-6 '>=' 1.5 "$proxy -F 16" "$proxy -F 1"
}

# collective_row TEST BYTES CALLS
collective_row() {
  local ours title
  ours="launched latency_us_mean -t $1 --transport mpi -s $2 $(like_a_floor "$3")"
  title="$(size_name "$2") $1"
  in_turns compare "$title / bare loop, each call alone, ns" 1e3 '<=' 1.03 "$ours" "mpi_collective_floor $* 1"
  in_turns compare "$title --pipelined / bare loop of 20, ns" 1e3 '<=' 1.03 "$ours --pipelined" \
    "mpi_collective_floor $* 20"
}

collective_rows() {
  collective_row allreduce 8 20000
  collective_row allreduce $((1 << 20)) 200
  collective_row allgather 1024 20000
}

# fma_row TYPE TARGET: likwid's kernel loads as it goes, from an array that fits the first cache.
fma_row() {
  local kernel=peakflops
  [[ $1 == f64* ]] || kernel+=_sp
  compare "fma_chains $1 / likwid $kernel, GFlop/s" 1e-9 '>=' "$2" \
    "on_one_thread flop_per_s -t fma_chains --type $1 --duration 150ms" \
    "likwid MFlops/s $kernel 16000 100000"
}

survey_rows() {
  local type array_bytes=128000000
  for type in f32 f64; do fma_row "$type" 1.0; done
  for type in f{32,64}x{2,3,4}; do fewer fma_row "$type" 0.7; done
  # Both count three accesses to an element. likwid's size is that of both arrays.
  compare 'saxpy f64 on 256 MB / likwid daxpy, GB/s' 1e-9 '>=' 1.0 \
    "on_one_thread bandwidth_bytes_per_s -t saxpy --type f64 -s $array_bytes -n 10" \
    "likwid MByte/s daxpy $((2 * array_bytes)) 10"
}

cost_rows() {
  local mib='1 / 1024' bytes
  limit 'time of --help, ms' 1e3 '<' 50 help_seconds
  fewer limit 'time of --pair --suite quick, s' 1 '<' 15 quick_suite_seconds
  for bytes in 8 $((256 << 20)); do
    fewer budget "a rank's memory beyond the buffers, $(size_name "$bytes") ucp_put_bw, MiB" "$mib" '<=' 64 \
      "rank_spare_kib $bytes -t ucp_put_bw"
  done
  pairs=1 budget 'memory growth from 1e6 to 1e9 iterations, MiB' "$mib" '<=' 1 'growth_kib 1e6 1e9'
  pairs=1 limit 'time of a 100,000-row --dry-run, s' 1 '<' 5 'dry_run %e 100000'
  pairs=1 limit 'memory of a 100,000-row --dry-run, MiB' "$mib" '<' 500 'dry_run %M 100000'
}
