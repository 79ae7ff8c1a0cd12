#!/usr/bin/env bash
# Installs a finished build, moves the prefix, and uses the program there from another folder.
#
# Usage: test/install.sh BUILD-FOLDER
set -euo pipefail
build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export UCX_NET_DEVICES=lo

make -s -C "$build" install install-links DESTDIR="$scratch/staged" >/dev/null
mv "$(dirname "$(find "$scratch/staged" -type d -name bin)")" "$scratch/moved"
cd /
perftest=$scratch/moved/bin/perftest

test -s "$scratch/moved/share/man/man1/perftest.1"
test -s "$scratch/moved/share/bash-completion/completions/perftest"
diff <("$build/perftest" --list) <("$perftest" --list)
echo '-s 64 -n 10' >"$scratch/brief"
"$perftest" --pair --suite quick -b "$scratch/brief" 2>/dev/null | grep -c '^verified: ' >/dev/null
"$scratch/moved/libexec/perftest/tools/osu_put_bw" --pair --transport lsa -m 1 | grep -c '^# OSU MPI_Put' >/dev/null
