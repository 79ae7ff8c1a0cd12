#!/bin/sh
# Generates configure and the Makefile templates in a clone.
set -eu
cd "$(dirname "$0")"
autoreconf --install --warnings=all,no-obsolete
