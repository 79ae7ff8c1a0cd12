# shellcheck shell=bash
# What the benchmarks share: interleaved pairs of runs, the median of their ratios, and verdicts.
#
# A benchmark sets $pairs, and ends with `exit "$missed"`. A measurement is a command, given as one
# string of words, that prints one number. If $filter is set, only the rows whose titles match it run.
# If $settle is set, a row goes on for up to that many seconds, until its verdict is beyond the noise.
export LC_ALL=C
missed=0 rows_printed=0 figure_pattern='-?[0-9][0-9.e+-]*'

# column NAME: that field of each row of perftest's CSV. Quoted text, which may hold commas, is left out.
# Each is printed as its row comes, which mawk would not do.
column() {
  local line fields place=0 is_heading=1
  while IFS= read -r line; do
    while [[ $line =~ \"[^\"]*\" ]]; do line=${line/"${BASH_REMATCH[0]}"/}; done
    IFS=, read -ra fields <<<"$line"
    if ((is_heading)); then
      while ((place < ${#fields[@]})) && [[ ${fields[place]} != "$1" ]]; do place=$((place + 1)); done
      is_heading=0
    else
      echo "${fields[place]:-}"
    fi
  done
}

calculate() { awk "BEGIN { printf \"%.9g\n\", ($1) }"; }

# judge CONDITION: sets $verdict, and $missed to 3 if the awk expression is false.
# shellcheck disable=SC2034 # the benchmarks read $missed
judge() {
  verdict=met
  awk "BEGIN { exit !($1) }" || verdict=MISSED missed=3
}

selected() { [[ $1 =~ ${filter:-} ]]; }

# around_median RANK VALUE...: the value of that rank from below, the median, and the value of that
# rank from above. RANK is an awk expression in NR, the number of values, and counts as at least 1.
around_median() {
  printf '%s\n' "${@:2}" | sort -g | awk '{ v[NR] = $1 } END {
    rank = int('"$1"')
    if (rank < 1) rank = 1
    print v[rank], (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[NR + 1 - rank] }'
}

# The lower quartile, median and upper quartile of the arguments.
quartiles() { around_median '(NR + 3) / 4' "$@"; }

median() { quartiles "$@" | cut -d' ' -f2; }

# The same as quartiles, but with the ends of the median's 95% confidence interval. The number of
# values below the true median is binomial, so the interval assumes nothing about their distribution.
# Five values or fewer have no such interval, and give their whole range.
median_interval() { around_median '(NR + 1 - 1.96 * sqrt(NR)) / 2' "$@"; }

# take MEASUREMENT SCALE: prints its figure, scaled, or fails.
take() {
  local figure
  if figure=$($1) && [[ $figure =~ ^$figure_pattern$ ]]; then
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
  local spread=quartiles
  [[ -z ${settle:-} ]] || spread='95% interval'
  print_row medians runs perftest "$1" ratio "$spread" target
}

# compare TITLE SCALE RELATION TARGET OURS THEIRS...: a row that holds the ratio of two measurements to
# a target. Of several peers it takes the one that is hardest to match over all runs. The best peer of
# each run would read higher than any of them does, because noise would choose it.
compare() { compare_pairs "$@"; }

compare_pairs() {
  selected "$1" || return 0
  local scale=$2 relation=$3 target=$4 measurements=("${@:5}") figures=() ratios=()
  local runs=0 wanted=$pairs deadline=$((SECONDS + ${settle:-0})) peer low ratio high spread
  while true; do
    while ((runs < pairs || (runs < wanted && SECONDS < deadline))); do "${measure:-measure_each}"; done
    find_hardest_peer
    if ((SECONDS >= deadline)) || is_settled; then break; fi
    # Every look at the interval is a chance to stop on a wrong one, so the looks are few.
    wanted=$((2 * wanted))
  done
  judge "$ratio $relation $target"
  spread=$(printf '%.2f to %.2f' "$low" "$high")
  if [[ -n ${settle:-} ]]; then
    spread=$(printf '%.3f-%.3f' "$low" "$high")
    is_settled || verdict+=', but within the noise'
  fi
  # shellcheck disable=SC2086 # lists of numbers
  print_row "$1" "$runs" "$(printf %.2f "$(median ${figures[0]})")" \
    "$(printf %.2f "$(median ${figures[peer]})")" "$(printf %.3f "$ratio")" \
    "$spread" "$relation ${target}x $verdict"
}

# The next three functions work on the variables of compare_pairs.

# Runs each measurement once. Who goes first rotates, so that none always meets a rested machine.
measure_each() {
  local count=${#measurements[@]} turn index latest=()
  for ((turn = 0; turn < count; turn++)); do
    index=$(((runs + turn) % count))
    latest[index]=$(take "${measurements[index]}" "$scale") || exit
    figures[index]+=" ${latest[index]}"
  done
  for ((index = 1; index < count; index++)); do
    ratios[index]+=" $(calculate "${latest[0]} / ${latest[index]}")"
  done
  runs=$((runs + 1))
}

# Sets $peer, its median $ratio, and $low and $high around that.
find_hardest_peer() {
  local summarise=quartiles order=-g index
  [[ -z ${settle:-} ]] || summarise=median_interval
  [[ $relation == '>'* ]] || order=-gr
  read -r peer low ratio high < <(
    # shellcheck disable=SC2086 # a list of numbers
    for index in "${!ratios[@]}"; do echo "$index $("$summarise" ${ratios[index]})"; done |
      sort "$order" -k3,3
  )
}

# Whether the interval misses the target beside one peer, or meets it beside all.
is_settled() {
  local index
  ((runs > 10)) || return 1
  # shellcheck disable=SC2086 # a list of numbers
  for index in "${!ratios[@]}"; do median_interval ${ratios[index]}; done | awk "
    { ends_met = (\$1 $relation $target) + (\$3 $relation $target); missed += ends_met == 0; met += ends_met == 2 }
    END { exit !(missed > 0 || met == NR) }"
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
