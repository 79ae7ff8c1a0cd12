# shellcheck shell=bash
# A private cluster on one machine: nodes that are network namespaces, with links of known rate.
# All of it lives inside a sandbox, and the kernel removes it when the script ends in any way.
# Source common.sh first.

PATH=$PATH:/usr/sbin:/sbin
sandbox=(unshare --net --ipc --pid --fork --kill-child --mount-proc)
((EUID == 0)) || sandbox+=(--map-root-user)

can_make_sandbox() { "${sandbox[@]}" sh -c 'ip link set lo up && mount -t sysfs sysfs /sys' 2>/dev/null; }

can_shape_links() {
  can_make_sandbox && "${sandbox[@]}" sh -c 'ip link add type veth && ip link add type bridge &&
    tc qdisc add dev veth0 root tbf rate 1mbit burst 2kb latency 1ms && mount -t tmpfs tmpfs /dev/shm' 2>/dev/null
}

# enter_sandbox "$@": starts the script again with a network, processes, shared memory and $TMPDIR of
# its own, and returns only there. Nothing outside can be reached, so install what is needed first.
enter_sandbox() {
  if [[ -z ${PERFTEST_IN_SANDBOX:-} || $$ != 1 ]]; then
    can_make_sandbox || die "cannot make namespaces; that takes iproute2, and root or user namespaces"
    # unshare ignores SIGINT and SIGTERM, so it is tied to this shell, which does not.
    PERFTEST_IN_SANDBOX=1 setpriv --pdeathsig KILL "${sandbox[@]}" "$BASH" "$0" "$@" &
    wait $!
    exit
  fi
  mount -t tmpfs tmpfs /dev/shm
  ip link set lo up
  export TMPDIR=/dev/shm/sandbox
  mkdir "$TMPDIR"
  # Everyone is root in here.
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# RFC 5737 reserves these addresses for examples.
subnet=192.0.2
node_address() { echo "$subnet.$(($1 + 1))"; }

# on_node N COMMAND...
on_node() { "$TMPDIR/enter" "$(node_address "$1")" "${@:2}"; }

# make_nodes COUNT: node0 and so on, each with its own host name, IPC namespace, /sys and eth0. A
# bridge joins them to each other and to the script. UCX and Open MPI are confined to TCP from here on.
make_nodes() {
  local node address folder
  cat >"$TMPDIR/enter" <<'END'
#!/bin/sh
folder=${0%/*}/$1
shift
# /sys shows the network devices of the namespace that mounted it.
exec nsenter --net="$folder/net" --uts="$folder/uts" --ipc="$folder/ipc" \
  unshare --mount sh -c 'mount -t sysfs sysfs /sys && exec "$@"' sh "$@"
END
  # What mpirun starts in place of ssh.
  cat >"$TMPDIR/remote-shell" <<'END'
#!/bin/sh
address=$1
shift
exec "${0%/*}/enter" "$address" sh -c "$*"
END
  chmod +x "$TMPDIR"/{enter,remote-shell}

  ip link add name hub up type bridge
  ip address add "$subnet.254/24" dev hub
  for ((node = 0; node < $1; node++)); do
    address=$(node_address "$node")
    folder=$TMPDIR/$address
    mkdir "$folder"
    touch "$folder"/{net,uts,ipc}
    unshare --net="$folder/net" --uts="$folder/uts" --ipc="$folder/ipc" hostname "node$node"
    ip link add name "port$node" up master hub type veth peer name eth0 netns "$folder/net"
    on_node "$node" ip address add "$address/24" dev eth0
    on_node "$node" ip link set eth0 up
    on_node "$node" ip link set lo up
  done
  # A new device says that it is running up to a second late, and UCX ignores it until then.
  for ((node = 0; node < $1; node++)); do
    until on_node "$node" ip link show eth0 | grep -q 'state UP'; do sleep 0.05; done
  done
  export UCX_TLS=tcp UCX_NET_DEVICES=eth0 OMPI_MCA_btl=tcp,self
  export OMPI_MCA_btl_tcp_if_include=$subnet.0/24 OMPI_MCA_oob_tcp_if_include=$subnet.0/24
}

# set_link A B MBIT-PER-S: sends the traffic between two nodes over a cable of their own, which
# carries that much each way, headers included. Calling it again changes the rate.
set_link() {
  if ! on_node "$1" ip link show "to$2" &>/dev/null; then
    ip link add name "to$2" netns "$TMPDIR/$(node_address "$1")/net" \
      type veth peer name "to$1" netns "$TMPDIR/$(node_address "$2")/net"
  fi
  limit_direction "$1" "$2" "$3"
  limit_direction "$2" "$1" "$3"
}

limit_direction() {
  on_node "$1" ip link set "to$2" up
  # The burst holds TCP's largest offloaded segment: 64 KiB, and the headers of all its packets. tbf
  # splits a segment that does not fit and sets a timer for each packet, and on a virtual machine
  # those timers can take all of the receiver's CPU.
  on_node "$1" tc qdisc replace dev "to$2" root tbf rate "$3mbit" burst 72kb latency 50ms
  # Reno keeps the link's queue filled. BBR, the default on some hosts, lets it run dry to probe it.
  on_node "$1" ip route replace "$(node_address "$2")" dev "to$2" src "$(node_address "$1")" congctl reno
}

# add_rail NUMBER MBIT-PER-S BURST: joins nodes 0 and 1 by a network of its own, on devices that are
# named railNUMBER. RFC 2544 reserves the addresses for benchmarks.
add_rail() {
  local node
  ip link add name "rail$1" netns "$TMPDIR/$(node_address 0)/net" \
    type veth peer name "rail$1" netns "$TMPDIR/$(node_address 1)/net"
  for node in 0 1; do
    on_node "$node" ip address add "198.18.$1.$((node + 1))/24" dev "rail$1"
    on_node "$node" ip link set "rail$1" up
    on_node "$node" tc qdisc add dev "rail$1" root tbf rate "$2mbit" burst "$3" latency 50ms
    on_node "$node" ip route replace "198.18.$1.0/24" dev "rail$1" congctl reno
  done
  for node in 0 1; do
    until on_node "$node" ip link show "rail$1" | grep -q 'state UP'; do sleep 0.05; done
  done
}

# add_switch NUMBER COUNT: joins so many nodes by one more bridge, on devices that are named
# ethNUMBER. RFC 2544 reserves the addresses for benchmarks.
add_switch() {
  local node
  ip link add name "switch$1" up type bridge
  for ((node = 0; node < $2; node++)); do
    ip link add name "eth$1port$node" up master "switch$1" \
      type veth peer name "eth$1" netns "$TMPDIR/$(node_address "$node")/net"
    on_node "$node" ip address add "198.19.$1.$((node + 1))/24" dev "eth$1"
    on_node "$node" ip link set "eth$1" up
  done
  for ((node = 0; node < $2; node++)); do
    until on_node "$node" ip link show "eth$1" | grep -q 'state UP'; do sleep 0.05; done
  done
}

# switch_port NODE NUMBER: the bridge's end of the node's device ethNUMBER.
switch_port() { if (($2 == 0)); then echo "port$1"; else echo "eth$2port$1"; fi; }

# limit_card NODE NUMBER MBIT-PER-S: that device carries so much each way, headers included.
limit_card() {
  local network=198.19.$2.0/24 limit=(root tbf rate "$3mbit" burst 32kb latency 50ms)
  (($2 > 0)) || network=$subnet.0/24
  on_node "$1" tc qdisc replace dev "eth$2" "${limit[@]}"
  tc qdisc replace dev "$(switch_port "$1" "$2")" "${limit[@]}"
  on_node "$1" ip route replace "$network" dev "eth$2" congctl reno
}

# unplug_card NODE NUMBER: that device stays up, and loses every packet.
unplug_card() { ip link set "$(switch_port "$1" "$2")" nomaster; }

# kill_link A B: from now on every packet between two nodes is lost, and neither is told.
kill_link() {
  on_node "$1" ip neighbour replace "$(node_address "$2")" lladdr 02:00:00:00:00:00 dev eth0 nud permanent
  on_node "$2" ip neighbour replace "$(node_address "$1")" lladdr 02:00:00:00:00:00 dev eth0 nud permanent
}

# mpirun_on_nodes COUNT COMMAND...: runs one rank on each node, or $ranks_per_node, in their order.
mpirun_on_nodes() {
  local each=${ranks_per_node:-1}
  mpirun -np $(($1 * each)) --host "$(seq -s , -f "$subnet.%g:$each" "$1")" --bind-to none \
    --mca plm_rsh_agent "$TMPDIR/remote-shell" --mca plm_rsh_no_tree_spawn 1 \
    --mca mpi_yield_when_idle 1 "${@:2}"
}
