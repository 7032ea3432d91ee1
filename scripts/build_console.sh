#!/usr/bin/env bash
# Builds the console and the widget, and writes FOLDER/assets.c, which embeds each of their files as it is and gzipped.
# A build is kept under the digest of its sources, so no checkout repeats one.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
out=$1
cd "$root/console"

digest=$(find . ../scripts/build_console.sh ../examples/{amocrm,bitrix24}/beseda.yaml -name node_modules -prune -o -type f -print0 | LC_ALL=C sort -z |
    xargs -0 sha256sum | sha256sum | cut -c1-20)
built=$cache/console/$digest
mkdir -p "$cache/console"
if [ ! -d "$built" ]; then
    npm_install console
    work=$(mktemp -d "$cache/console/work.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    for config in $(find . -maxdepth 2 -name node_modules -prune -o -name vite.config.ts -print); do
        npx vite build --config "$config" --outDir "$work" --no-emptyOutDir --logLevel warn
    done
    find "$work" -name licenses -prune -o -type f -exec gzip -kn {} +
    mv -T "$work" "$built" || [ -d "$built" ]
    find "$cache/console" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
fi

rm -rf "$out"
cp -r "$built" "$out"
cd "$out"
mapfile -t names < <(find . -type f -name '*.gz' -printf '%P\n' | sed 's/\.gz$//')
{
    echo '#include "api/console/assets.h"'
    echo '#include "base/embed.h"'
    for i in "${!names[@]}"; do
        echo "EMBED(plain_asset_$i, \"$out/${names[i]}\"); EMBED(gzipped_asset_$i, \"$out/${names[i]}.gz\");"
    done
    echo 'const struct asset embedded_assets[] = {'
    for i in "${!names[@]}"; do
        echo "{\"${names[i]}\", \"$(sha256sum <"${names[i]}" | cut -c1-20)\",
               {plain_asset_$i, $(stat -c %s "${names[i]}")}, {gzipped_asset_$i, $(stat -c %s "${names[i]}.gz")}},"
    done
    echo '{0}};'
} >assets.c
