#!/usr/bin/env bash
# Runs perftest across a link of 400 Mbit/s with a burst of 72 KiB, between two network namespaces.
#
# Usage: PERFTEST=... [CUT_AFTER=SECONDS] test/across_link.sh OPTION...
# Exits 77 if namespaces cannot be made.
# shellcheck source=contrib/bench/setup.sh
. "$(dirname "$0")/../contrib/bench/setup.sh"

can_shape_links || exit 77
enter_sandbox "$@"
make_nodes 2
set_link 0 1 400
if [[ -n ${CUT_AFTER:-} ]]; then
  # The link goes on existing, and loses every packet.
  { sleep "$CUT_AFTER" && on_node 0 tc qdisc replace dev to1 root pfifo limit 0; } &
fi
across_link "$@"
