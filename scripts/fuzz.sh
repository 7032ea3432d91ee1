#!/usr/bin/env bash
# fuzz.sh SECONDS PARSER…: runs libFuzzer on each parser. An input that fails is left in tests/fuzz/inputs, as a test.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift

[ -f build/fuzz/build.ninja ] ||
    CC=clang-19 CXX=clang++-19 cmake -S . -B build/fuzz -G Ninja -DBESEDA_SANITIZE=ON -DBESEDA_FUZZ=ON --log-level=WARNING >/dev/null
ninja -C build/fuzz "${@/%/_fuzz}"
# The program's own words are the dictionary: comparisons of text give libFuzzer little to follow.
grep -rohE '"[$A-Za-z_.!-]{2,30}"' src --include='*.c' | sort -u >build/fuzz/words
status=0
for parser in "$@"; do
    log=build/fuzz/$parser.log
    mkdir -p "build/fuzz/corpus/$parser"
    if "build/fuzz/${parser}_fuzz" -max_total_time="$seconds" -timeout=20 -max_len=4096 -dict=build/fuzz/words \
        -artifact_prefix="tests/fuzz/inputs/$parser/" "build/fuzz/corpus/$parser" "tests/fuzz/inputs/$parser" 2>"$log"; then
        echo "$parser: $(tail -n 1 "$log")"
    else
        echo "$parser: FAILED, see $log"
        status=1
    fi
done
exit $status
