#!/usr/bin/env bash
# phase.sh NAME COMMAND...: runs the command, and prints how long it took. With PHASE_TIMES=FILE that line also goes there.
set -uo pipefail
name=$1
shift
TIMEFORMAT="==> $name: %0R s, %P%% of a core"
exec 3>&1 4>&2
{ time "$@" >&3 2>&4 3>&- 4>&-; } 2>&1 | tee -a "${PHASE_TIMES:-/dev/null}"
