# shellcheck shell=bash disable=SC2154 # run sets $cpu_a, $cpu_b and $scratch
# The measurements of perftest itself for contrib/bench/run. Each prints one number, unless it runs
# in turns.

# on_two_ranks COMMAND...
on_two_ranks() {
  timeout 120 mpirun --bind-to none --oversubscribe -np 1 taskset -c "$cpu_a" "$@" : \
    -np 1 taskset -c "$cpu_b" "$@" </dev/null
}

# over_tcp MEASUREMENT...: Open MPI and OpenSHMEM go through UCX's TCP, where the target must answer.
over_tcp() {
  UCX_TLS=tcp OMPI_MCA_pml=ucx OMPI_MCA_osc=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any "$@"
}

# over_pt2pt MEASUREMENT...: Open MPI 4 sends one-sided operations as messages, which the target answers.
over_pt2pt() { OMPI_MCA_osc=pt2pt "$@"; }

# seconds_of COMMAND...: its standard output goes to $scratch/output.
seconds_of() {
  local start=$EPOCHREALTIME
  "$@" >"$scratch/output" || return
  calculate "$EPOCHREALTIME - $start"
}

# repeating COMMAND...: has a perftest command run its row $FIGURES times, if that is set.
repeating() {
  [[ -n ${FIGURES:-} ]] || { "$@"; return; }
  seq -f 'figure%g' "$FIGURES" >"$scratch/figures"
  "$@" -b "$scratch/figures"
}

# paired COLUMN OPTION..., and the same for the next four.
paired() { repeating "$PERFTEST" --pair -c "$cpu_a,$cpu_b" --format csv "${@:2}" | column "$1"; }

# A sender and its proxy need a CPU each, which -c would not give them.
unpinned() { taskset -c "$cpu_a,$cpu_b" "$PERFTEST" --pair --format csv "${@:2}" | column "$1"; }

paired_on_new_ucx() { PERFTEST=$PERFTEST_NEW_UCX paired "$@"; }

launched() { repeating on_two_ranks "$PERFTEST" --format csv "${@:2}" | column "$1"; }

on_one_thread() { "$PERFTEST" -c "$cpu_a" -T 1 --format csv "${@:2}" | column "$1"; }

# mpi_latency ITERATIONS: the best of three trials, because that is what NetPIPE reports.
mpi_latency() {
  printf 'trial%s\n' 1 2 3 >"$scratch/trials"
  launched latency_us_mean -t tag_lat --transport mpi -s 8 -n "$1" -b "$scratch/trials" |
    sort -g | sed -n 1p
}

# sweep_seconds FILE: tag_bw at the sizes of one of UCX's batch files, each with its interval.
sweep_seconds() {
  seconds_of paired interval_low -t tag_bw --sizes "$(awk '$2 == "-s" { print $3 }' "$1" | paste -sd,)" &&
    ! grep -qvE '^[0-9]' "$scratch/output"
}

# batch_seconds FILE: tag_bw at the sizes and counts of that file.
batch_seconds() { seconds_of paired messages_per_s -t tag_bw -b "$1"; }

help_seconds() { seconds_of "$PERFTEST" --help; }

# usage_of FORMAT OPTION...: one of GNU time's figures. %M is the peak KiB of the larger process.
usage_of() {
  command time -f "$1" -o "$scratch/usage" "$PERFTEST" "${@:2}" >/dev/null && cat "$scratch/usage"
}

# rank_spare_kib BYTES OPTION...: the peaks of rank 0's supervisor and worker together, less the buffers.
# Over shared memory the initiator has both source and destination mapped.
rank_spare_kib() {
  local pid total=0 supervisor
  "$PERFTEST" --pair -s "$1" --duration 3s "${@:2}" >/dev/null &
  supervisor=$!
  sleep 2
  for pid in "$supervisor" $(pgrep -x perftest-worker -P "$supervisor"); do
    total=$((total + $(awk '$1 == "VmHWM:" { print $2 }' "/proc/$pid/status")))
  done
  wait "$supervisor" && calculate "$total - 2 * $1 / 1024"
}

quick_suite_seconds() { seconds_of "$PERFTEST" --pair --suite quick; }

# growth_kib FEW MANY: how much more memory MANY iterations take than FEW.
growth_kib() {
  local few many
  few=$(usage_of %M --pair -t put_bw -n "$1") && many=$(usage_of %M --pair -t put_bw -n "$2") &&
    calculate "$many - $few"
}

# dry_run FORMAT ROWS: JSON is the largest of the output formats.
dry_run() {
  seq "$2" | sed 's/.*/row& -t put_bw -s &/' >"$scratch/rows"
  usage_of "$1" --dry-run -b "$scratch/rows" --format json
}
