# shellcheck shell=bash disable=SC2154 # run sets $cpu_a, $cpu_b and $scratch
# The measurements of other tools and of the floors for contrib/bench/run. Each prints one number, in
# the unit of the column of perftest's that it is compared with. Most floors can also run in turns.

# What perftest does between two ranks of one host. It spares the others the polling of TCP sockets.
shared_memory_only=(env -u UCX_NET_DEVICES UCX_TLS=sm)

# build_floor NAME FLAG...
build_floor() {
  local source=$root/contrib/bench/floors/$1.cc program=$builds/bench/$1
  [[ $program -nt $source && $program -nt ${source%/*}/floor.h ]] ||
    "${CXX:-g++}" -std=c++20 -O2 -fno-plt -Wall -Wextra -o "$program" "$source" "${@:2}"
}

# shellcheck disable=SC2046 # lists of flags
build_floors() {
  mkdir -p "$builds/bench"
  build_floor cache_line
  build_floor copy
  build_floor ucp_one_sided $(pkg-config --cflags --libs ucx)
  build_floor mpi_latency -DOMPI_SKIP_MPICXX $(mpicc --showme:compile) $(mpicc --showme:link)
  build_floor mpi_collective -DOMPI_SKIP_MPICXX $(mpicc --showme:compile) $(mpicc --showme:link)
  build_floor mpi_stream -DOMPI_SKIP_MPICXX $(mpicc --showme:compile) $(mpicc --showme:link)
  build_floor shmem_put $(oshcc --showme:compile) $(oshcc --showme:link)
}

# floor NAME ARGUMENT...
floor() { timeout 120 "${shared_memory_only[@]}" "$builds/bench/$1" "${@:2}"; }

# Debian's Open MPI crashes in shmem_finalize without this setting.
shmem_floor() { OMPI_MCA_memory=^patcher on_two_ranks "$builds/bench/shmem_put" "$@"; }

mpi_latency_floor() { on_two_ranks "$builds/bench/mpi_latency" "$@"; }

mpi_stream_floor() { on_two_ranks "$builds/bench/mpi_stream" "$@"; }

mpi_collective_floor() { on_two_ranks "$builds/bench/mpi_collective" "$@"; }

# ucx_pair OPTION...: runs a server and a client of $ucx_perftest. Prints the client's seconds, and
# leaves its CSV in $scratch/output.
ucx_pair() {
  local port=$((20000 + RANDOM % 10000)) server
  local command=(timeout 120 "${shared_memory_only[@]}" "$ucx_perftest" -p "$port" -f -v "$@")
  "${command[@]}" -c "$cpu_b" >/dev/null &
  server=$!
  # Its client does not retry.
  await_server "$server" "$port"
  seconds_of "${command[@]}" -c "$cpu_a" 127.0.0.1 || kill "$server"
  wait "$server"
}

ucx_rate() { ucx_pair "$@" >/dev/null && awk -F, '/^ *[0-9]+,/ { print $NF }' "$scratch/output"; }

new_ucx_rate() { ucx_perftest=$new_ucx/bin/ucx_perftest ucx_rate "$@"; }

# It prints latency to the nanosecond only. Its message rate is the reciprocal, with more digits.
ucx_latency() { ucx_rate "$@" | awk '{ print 1e6 / $1 }'; }

# ucx_sweep_seconds FILE: it exits 0 even if rows fail, so they are counted.
ucx_sweep_seconds() {
  ucx_pair -t tag_bw -b "$1" && (($(grep -c '^[0-9]*, *[0-9]' "$scratch/output") == $(grep -c ' -s ' "$1")))
}

# netpipe_latency ITERATIONS: likewise from its rate, which is in units of 2^20 bits a second.
netpipe_latency() {
  logged "$scratch/log" on_two_ranks NPopenmpi -l 8 -u 8 -p 0 -n "$1" -o "$scratch/netpipe" &&
    awk '{ print $1 * 8 / $2 / 1.048576 }' "$scratch/netpipe"
}

# likwid FIGURE KERNEL BYTES ITERATIONS: one thread of the widest FMA form of KERNEL that the CPU has.
likwid() {
  local kernel=$2_avx_fma
  if grep -qw avx512f /proc/cpuinfo; then kernel=$2_avx512_fma; fi
  logged "$scratch/log" taskset -c "$cpu_a" likwid-bench -t "$kernel" -W "N:$(($3 / 1000))kB:1" -i "$4" &&
    awk -v name="$1:" '$1 == name { printf "%.0f\n", $2 * 1e6 }' "$scratch/log"
}
