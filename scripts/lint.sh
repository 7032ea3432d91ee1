#!/usr/bin/env bash
# "lint" checks format, lint and types; "format" rewrites the format. Files may follow, to take only those.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$root"
mode=$1
shift

files() {
    git ls-files --cached --others --exclude-standard -- "${only[@]}" | grep -E "\.($1)$" | while read -r file; do
        [ ! -f "$file" ] || echo "$file"
    done || true
}
only=("${@:-.}")

if [ "$mode" = format ]; then
    files 'c|h|cc' | xargs -r clang-format-19 -i
    files 'ts|tsx|js|css' | xargs -r npx prettier --write --log-level warn
    exit
fi

check_with() { xargs -r node --import tsx scripts/lint_changed.ts "$cache/lint" "$1"; }

typescript_projects() {
    [ -z "$(files 'ts|tsx' | grep -vE '^(tests|console)/')" ] || echo .
    [ -z "$(files 'ts|tsx' | grep '^console/')" ] || echo console
    [ -z "$(files 'js|ts' | grep '^src/scenario/')" ] || echo src/scenario/script/js
}

[ ! -d "$cache/lint" ] || find "$cache/lint" -type f -mtime +30 -delete
files 'c|h|cc' | xargs -r clang-format-19 --dry-run --Werror
files 'ts|tsx|js|css' | check_with prettier
files 'ts|tsx|js' | check_with eslint
typescript_projects | check_with tsc
scripts/check_layers.sh
files 'c|cc' | check_with clang-tidy 2> >(grep -vE 'warnings? generated|Processing file' >&2)
echo "Format, lint and types are clean"
