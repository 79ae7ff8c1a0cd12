# shellcheck shell=bash disable=SC2154 # compare_pairs sets $measurements, $runs and $scale
# A second way for pairs.sh to measure a row, in which the programs take turns without starting anew.
#
# A shared host changes its speed within a second, which is less than two starts of mpirun take. Here
# each program prints $FIGURES figures, a few milliseconds apart, and all but one are stopped at any
# time. A run's ratio is the median over its turns.

# in_turns ROW...: the row's measurements must print as many figures as $FIGURES says.
in_turns() { FIGURES=${turn_figures:-50} measure=measure_in_turns "$@"; }

# process_tree PID: that process and its descendants, except those that only pass figures on, which
# must not keep one back. Open MPI's launcher would also forward a signal, and say so.
process_tree() {
  ps -eo pid=,ppid=,comm= | awk -v root="$1" -v shell=$$ '{ parent[$1] = $2; name[$1] = $3 } END {
    for (pid in name) {
      for (up = pid; up in name && up != root; ) up = parent[up]
      if (up == root && name[pid] !~ /^(mpirun|prterun)$/ && name[pid] != name[shell]) print pid
    }
  }'
}

# signal_all SIGNAL PIDS: some of those processes may have ended.
# shellcheck disable=SC2086 # a list of numbers
signal_all() { kill "-$1" $2 2>/dev/null || true; }

# take_turn INDEX: sets latest[INDEX], or fails if that measurement has no more figures. The program
# was stopped in the middle of its next figure, so the one after that counts.
take_turn() {
  local output=${outputs[$1]} status=0
  while read -r -t 0 -u "$output"; do read -r -u "$output" || return; done
  signal_all CONT "${processes[$1]}"
  read -r -u "$output" && read -r -u "$output" "latest[$1]" || status=1
  signal_all STOP "${processes[$1]}"
  return "$status"
}

# take_turns FIRST MEASUREMENT...: prints a line for each round of turns, with each measurement's
# figure. FIRST is the index of the one that starts. The body is a subshell, for the sake of its trap.
take_turns() (
  local first=$1 commands=("${@:2}") count=$(($# - 1))
  local outputs=() shells=() processes=() latest=() output round turn index
  trap 'signal_all CONT "${processes[*]}"' EXIT
  for ((turn = 0; turn < count; turn++)); do
    index=$(((first + turn) % count))
    exec {output}< <(${commands[index]})
    outputs[index]=$output shells[index]=$!
    read -r -u "$output" || break
    processes[index]=$(process_tree "${shells[index]}")
    signal_all STOP "${processes[index]}"
  done
  for ((round = first; ${#processes[@]} == count; round++)); do
    for ((turn = 0; turn < count; turn++)); do take_turn $(((round + turn) % count)) || break 2; done
    echo "${latest[*]}"
  done
  for index in "${!outputs[@]}"; do
    signal_all CONT "${processes[index]:-}"
    cat <&"${outputs[index]}" >/dev/null
    wait "${shells[index]}" || { echo "'${commands[index]}' failed" >&2 && exit 1; }
  done
)

# Takes the place of measure_each.
measure_in_turns() {
  local rounds index
  rounds=$(take_turns "$runs" "${measurements[@]}") || exit
  if grep -qvE "^$figure_pattern( $figure_pattern)+\$" <<<"$rounds" ||
    (($(wc -l <<<"$rounds") < ${FIGURES:?} / 10)); then
    echo "'${measurements[0]}' and its peers gave too few figures in turns" >&2
    exit 1
  fi
  for index in "${!measurements[@]}"; do
    figures[index]+=" $(median_over_rounds "\$$((index + 1)) * $scale")"
    ((index == 0)) || ratios[index]+=" $(median_over_rounds "\$1 / \$$((index + 1))")"
  done
  runs=$((runs + 1))
}

# median_over_rounds EXPRESSION: of an awk expression in the fields of $rounds.
# shellcheck disable=SC2046 # a list of numbers
median_over_rounds() { median $(awk "{ printf \"%.9g\n\", $1 }" <<<"$rounds"); }
