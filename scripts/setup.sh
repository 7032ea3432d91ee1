#!/usr/bin/env bash
# Installs what a purpose (build, test, lint or bench) needs and the machine lacks, by running that folder of setup/.
set -euo pipefail
source "$(dirname "$0")/lib.sh"

exec 9>"$cache/setup.lock"
flock 9
mkdir -p "$root/build"
ln -sfn "$cache" "$root/build/deps"
for purpose in "$@"; do
    for step in "$root/scripts/setup/$purpose"/*.sh; do
        [ ! -e "$step" ] || source "$step"
    done
done
