#!/usr/bin/env bash
# Makes the tarball from a configured build. It must have the project's files, and configure and plan
# a build without calling Autotools. `make distcheck` goes on to build and test it.
#
# Usage: test/tarball.sh BUILD-FOLDER
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

make -s -C "$1" dist-gzip >/dev/null
tar -xf "$1"/device-perftest-*.tar.gz -C "$scratch" --strip-components=1
cd "$scratch"

# A source tree that came from a tarball has no list to compare with.
if [[ -e $source/.git ]]; then
  git -C "$source" ls-files ':!.*' | while read -r file; do
    [[ ! -e $source/$file ]] || cmp "$source/$file" "$file"
  done
fi

./configure -q --without-{ucx,mpi,cuda,rocm} {ACLOCAL,AUTOCONF,AUTOHEADER,AUTOMAKE}=false
make -s Makefile src/config.h
make -n all >/dev/null
