#!/usr/bin/env bash
# Copies the built program under a prefix. Only this step may need root, so the build tree stays the user's own.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
# Not every shell expands the ~ of PREFIX=~/.local.
prefix=$(realpath -m "${1/#\~/$HOME}")
# The folders must be open to a service's user.
umask 022
# CMake writes this file, and one that root had made would stop the user's next install.
touch "$root/build/release/install_manifest.txt"
install=(env "DESTDIR=$2" cmake -D "CMAKE_INSTALL_PREFIX=$prefix" -D CMAKE_INSTALL_DO_STRIP=ON
    -P "$root/build/release/cmake_install.cmake")
if mkdir -p "$2$prefix" 2>/dev/null && [ -w "$2$prefix" ]; then "${install[@]}"; else as_root "${install[@]}"; fi
