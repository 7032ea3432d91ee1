#!/usr/bin/env bash
# A folder of src/ may include only folders on lower lines of docs/architecture.md's layout.
set -euo pipefail
cd "$(dirname "$0")/../src"
layers=(base "store schema locale" net work "tool model speech" conversation dialling "agent scenario"
    "call hooks archive" "project testing" telephony api cli)
declare -A level
for i in "${!layers[@]}"; do
    for folder in ${layers[i]}; do level[$folder]=$i; done
done
status=0
while IFS=: read -r file included; do
    from=${file%%/*} to=${included#*\"}
    if [ "$from" != "$to" ] && [ "${level[$to]}" -ge "${level[$from]}" ]; then
        echo "src/$file includes $to/, which is not below $from/" >&2
        status=1
    fi
done < <(grep -roE --include='*.c' --include='*.h' '^#include "[a-z]+/' -- * | sed 's|/$||')
exit $status
