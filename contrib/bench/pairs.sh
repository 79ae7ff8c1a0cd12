# shellcheck shell=bash
# What the benchmarks share: interleaved pairs of runs, the median of their ratios, and verdicts.
#
# A benchmark sets $pairs, and ends with `exit "$missed"`. A measurement is a command, given as one
# string of words, that prints one number. If $filter is set, only the rows whose titles match it run.
export LC_ALL=C
missed=0 rows_printed=0

# column NAME: that field of each row of perftest's CSV. Quoted text, which may hold commas, is left out.
column() {
  awk -F, -v name="$1" '{ gsub(/"[^"]*"/, "") } NR == 1 { while (i < NF && $++i != name); } NR > 1 { print $i }'
}

calculate() { awk "BEGIN { printf \"%.9g\n\", ($1) }"; }

# judge CONDITION: sets $verdict, and $missed to 3 if the awk expression is false.
# shellcheck disable=SC2034 # the benchmarks read $missed
judge() {
  verdict=met
  awk "BEGIN { exit !($1) }" || verdict=MISSED missed=3
}

selected() { [[ $1 =~ ${filter:-} ]]; }

# The lower quartile, median and upper quartile of the arguments.
quartiles() {
  printf '%s\n' "$@" | sort -g | awk '{ v[NR] = $1 } END {
    q = int((NR + 3) / 4)
    print v[q], (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[NR + 1 - q] }'
}

median() { quartiles "$@" | cut -d' ' -f2; }

# take MEASUREMENT SCALE: prints its figure, scaled, or fails.
take() {
  local figure
  if figure=$($1) && [[ $figure =~ ^-?[0-9][0-9.e+-]*$ ]]; then
    calculate "$figure * $2"
  else
    echo "'$1' gave no figure" >&2
    return 1
  fi
}

print_row() {
  printf '%-56s %5s %9s %9s %6s  %-12s  %s\n' "$@"
  rows_printed=$((rows_printed + 1))
}

# heading PEER
heading() {
  [[ ${pairs:-} =~ ^[1-9][0-9]*$ ]] || { echo "PAIRS is '$pairs'; give a number such as 21" >&2 && exit 2; }
  print_row medians runs perftest "$1" ratio quartiles target
}

# compare TITLE SCALE RELATION TARGET OURS THEIRS: a row that holds the ratio of two measurements to
# a target.
compare() { compare_pairs "$@"; }

compare_pairs() {
  selected "$1" || return 0
  local scale=$2 relation=$3 target=$4 ours=() theirs=() ratios=() pair low ratio high
  for ((pair = 0; pair < pairs; pair++)); do
    # Who goes first alternates, so that neither always meets a rested machine.
    if ((pair % 2)); then theirs[pair]=$(take "$6" "$scale") || exit; fi
    ours[pair]=$(take "$5" "$scale") || exit
    if ((pair % 2 == 0)); then theirs[pair]=$(take "$6" "$scale") || exit; fi
    ratios[pair]=$(calculate "${ours[pair]} / ${theirs[pair]}")
  done
  read -r low ratio high < <(quartiles "${ratios[@]}")
  judge "$ratio $relation $target"
  print_row "$1" "$pairs" "$(printf %.2f "$(median "${ours[@]}")")" \
    "$(printf %.2f "$(median "${theirs[@]}")")" "$(printf %.3f "$ratio")" \
    "$(printf '%.2f to %.2f' "$low" "$high")" "$relation ${target}x $verdict"
}

# limit TITLE SCALE RELATION TARGET OURS: a row that holds one measurement to a target of its own.
limit() { budget "$@"; }

# The same for a figure that is not to be set beside another build's.
budget() {
  selected "$1" || return 0
  local figures=() run figure
  for ((run = 0; run < pairs; run++)); do figures[run]=$(take "$5" "$2") || exit; done
  figure=$(median "${figures[@]}")
  judge "$figure $3 $4"
  print_row "$1" "$pairs" "$(printf %.2f "$figure")" '' '' '' "$3 $4 $verdict"
}
