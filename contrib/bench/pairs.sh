# shellcheck shell=bash
# What the benchmarks share: interleaved pairs of runs, and the median of their ratios.
#
# A benchmark sets $pairs and defines run_ours and run_theirs. Each gets the name of a CSV column and
# the test's options, and sets $figure to that quantity.
export LC_ALL=C
missed=0

# column NAME: that field of the first row of perftest's CSV.
column() { awk -F, -v name="$1" 'NR == 1 { while (i < NF && $++i != name); } NR == 2 { print $i }'; }

# The lower quartile, median and upper quartile of one field of standard input.
quartiles() {
  cut -d' ' -f"$1" | sort -g | awk '{ v[NR] = $1 } END {
    q = int((NR + 3) / 4)
    print v[q], (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[NR + 1 - q] }'
}

# heading PEER
heading() {
  [[ ${pairs:-} =~ ^[1-9][0-9]*$ ]] || { echo "PAIRS is '$pairs'; give a number such as 21" >&2 && exit 2; }
  printf '%-28s %9s %13s %6s  %-12s  %s\n' "median of $pairs pairs" perftest "$1" ratio quartiles target
}

# compare TITLE COLUMN SCALE RELATION TARGET OPTION...: prints one row, and sets $missed to 3 if the
# ratio misses its target.
# shellcheck disable=SC2034 # the benchmarks read $missed
compare() {
  local title=$1 name=$2 scale=$3 relation=$4 target=$5 rows='' figure ours theirs low ratio high
  shift 5
  for ((pair = 0; pair < pairs; pair++)); do
    ours='' theirs=''
    # Who goes first alternates, so that neither always meets a rested machine.
    if ((pair % 2)); then run_theirs "$name" "$@" && theirs=$figure; fi
    run_ours "$name" "$@" && ours=$figure
    if ((pair % 2 == 0)); then run_theirs "$name" "$@" && theirs=$figure; fi
    [[ -n $ours && -n $theirs ]] || { echo "a run of '$*' gave no figure" >&2 && exit 1; }
    rows+=$(awk -v a="$ours" -v b="$theirs" -v s="$scale" 'BEGIN { print a * s, b * s, a / b }')$'\n'
  done
  read -r _ ours _ < <(printf %s "$rows" | quartiles 1)
  read -r _ theirs _ < <(printf %s "$rows" | quartiles 2)
  read -r low ratio high < <(printf %s "$rows" | quartiles 3)
  local verdict=met
  awk "BEGIN { exit !($ratio $relation $target) }" || verdict=MISSED missed=3
  printf '%-28s %9.1f %13.1f %6.2f  %4.2f to %4.2f  %s %s %s\n' \
    "$title" "$ours" "$theirs" "$ratio" "$low" "$high" "$relation" "$target" "$verdict"
}
