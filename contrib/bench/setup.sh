# shellcheck shell=bash
# What the scripts that measure a built perftest share. PERFTEST names an executable to use instead
# of building one.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
# shellcheck source=contrib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
# shellcheck source=contrib/namespaces.sh
. "$root/contrib/namespaces.sh"
# shellcheck source=contrib/bench/pairs.sh
. "$root/contrib/bench/pairs.sh"

# Shows the comment that opens the script.
usage() {
  sed -n '/^# shellcheck/q; 2,$s/^# \?//p' "$0" >&2
  exit 2
}

is_count() { [[ $1 =~ ^[1-9][0-9]{0,8}$ ]]; }

# prepare PROGRAM...: exports PERFTEST, and checks that those programs are there too.
prepare() {
  local program
  if [[ -z ${PERFTEST:-} ]]; then
    "$root/contrib/install-deps" build bench
    build release
    PERFTEST=$builds/release/perftest
  fi
  export PERFTEST
  for program in "$PERFTEST" "$@"; do
    type -P "$program" >/dev/null || die "there is no $program; see contrib/install-deps bench"
  done
}

# listens PORT
listens() { grep -q "$(printf ':%04X [0-9A-F]*:0000 0A' "$1")" /proc/net/tcp; }

# await_server PID PORT
await_server() {
  until listens "$2"; do
    kill -0 "$1" 2>/dev/null || die "the server did not start on port $2"
    sleep 0.005
  done
}

# across_link OPTION...: runs perftest as a client on node 0, with its server on node 1.
across_link() {
  local address
  address=$(node_address 1)
  on_node 1 "$PERFTEST" --bind "$address" 2>"$TMPDIR/server.log" &
  on_node 0 "$PERFTEST" "$address" "$@" && wait $! && return
  cat "$TMPDIR/server.log" >&2
  die "'perftest $*' failed"
}
