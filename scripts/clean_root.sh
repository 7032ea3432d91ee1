#!/usr/bin/env bash
# Tries the project as a newcomer would: on a bare Debian root, as a user who has only make and sudo.
#
# Usage: clean_root.sh RELEASE STEP...     RELEASE is bookworm or trixie. It tries what is committed.
#   run      "make run", until the example has answered a message
#   test     "make test"; if TESTS is set, of the end-to-end tests only those
#   install  "make install", then the installed program with the checkout out of reach
#   deb      "make deb", then that package on a second bare root
#   service  after deb: boots that root in QEMU, and runs the package under systemd
#
# With BESEDA_ROOTS set to a folder, the roots are kept there, and the next run goes on from them.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
release=$1
shift

# The work is done in namespaces of its own, so that no mount and no process is left when the roots are removed.
if [ $$ != 1 ]; then
    apt_install debootstrap git
    roots=${BESEDA_ROOTS:-$(mktemp -d "$cache/roots.XXXXXX")}
    [ -n "${BESEDA_ROOTS:-}" ] || trap 'as_root rm -rf "$roots"' EXIT
    as_root env "PATH=$PATH:/usr/sbin" "HOME=$HOME" "BESEDA_CACHE=$cache" "BESEDA_ROOTS=$roots" "TESTS=${TESTS:-}" \
        unshare --mount --pid --fork --kill-child --mount-proc bash "$0" "$release" "$@"
    exit
fi
roots=$BESEDA_ROOTS

# The root reaches the registries as this machine does.
copy_client_settings() {
    local file
    for file in /etc/resolv.conf /etc/hosts /etc/pip.conf /usr/local/share/ca-certificates; do
        [ ! -e "$file" ] || cp -rL --parents "$file" "$1"
    done
    apt-config dump Acquire::http Acquire::https >"$1/etc/apt/apt.conf.d/90host"
    [ ! -f "$HOME/.npmrc" ] || install -D "$HOME/.npmrc" "$1/etc/skel/.npmrc"
}

make_root() {
    local bare=$cache/debian-$release.tar
    if [ ! -f "$bare" ]; then
        say "Making a bare Debian $release"
        debootstrap --variant=minbase "$release" "$roots/bare-$release" "$(debian_mirror)" >/dev/null
        tar -C "$roots/bare-$release" --exclude='*.deb' -cf "$bare.part" . && mv "$bare.part" "$bare"
        rm -rf --one-file-system "$roots/bare-$release"
    fi
    [ -d "$1" ] || { mkdir -p "$1" && tar -C "$1" -xf "$bare" && copy_client_settings "$1"; }
    mount -t proc proc "$1/proc" && mount --rbind /dev "$1/dev"
}

# inside ROOT USER COMMAND
inside() {
    local bundle=/etc/ssl/certs/ca-certificates.crt settings
    mapfile -t settings < <(env | grep -iE '^(https?_proxy|no_proxy|HF_[A-Z_]+|PIP_INDEX_URL|npm_config_registry)=')
    chroot "$1" /usr/bin/setpriv --reuid "$2" --regid "$2" --init-groups /usr/bin/env -i "${settings[@]}" \
        HOME=/home/newcomer PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin DEBIAN_FRONTEND=noninteractive \
        SSL_CERT_FILE=$bundle PIP_CERT=$bundle NODE_EXTRA_CA_CERTS=$bundle bash -ec "$3"
}

workshop=$roots/$release checkout=/home/newcomer/beseda
in_checkout() { inside "$workshop" newcomer "cd $checkout; $1"; }

prepare_workshop() {
    make_root "$workshop"
    [ -d "$workshop/home/newcomer" ] || inside "$workshop" root '
        apt-get -qq update; apt-get -qq install -y --no-install-recommends make sudo >/dev/null
        useradd --create-home newcomer; echo "newcomer ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/newcomer'
    local git=(git -c safe.directory='*')
    [ -d "$workshop$checkout" ] || "${git[@]}" clone --quiet "file://$root" "$workshop$checkout"
    "${git[@]}" -C "$workshop$checkout" fetch --quiet "file://$root" HEAD
    "${git[@]}" -C "$workshop$checkout" checkout --quiet --detach FETCH_HEAD
    inside "$workshop" root "chown -R newcomer: $checkout"
}

# Runs this machine's test of an installed program against the one in a root.
try_installed() {
    local launcher=$roots/beseda-$release
    printf '#!/bin/sh\nexec chroot --userspec=nobody:nogroup %q env -C "$PWD" beseda "$@"\n' "$1" >"$launcher"
    chmod +x "$launcher"
    # The test's folders have the same path inside the root as outside.
    mkdir -p "$1$1" && ln -sfn /tmp "$1$1/tmp"
    chmod o+x "$1/root" # which that path goes through when the cache is root's
    (cd "$root" && TMPDIR=$1/tmp BESEDA_INSTALLED=$launcher \
        node --import tsx --test --test-reporter=spec tests/e2e/ops/install.test.ts)
}

step_run() {
    in_checkout '
        make; setsid make run >run.log 2>&1 & server=$!
        trap "kill -- -$server; cat run.log" EXIT
        until grep -q "listening on" run.log; do kill -0 $server; sleep 1; done
        AUTH="Authorization: Bearer $(cat data/owner.key)"
        ID=$(curl -s -H "$AUTH" 127.0.0.1:8080/v1/conversations -d "{\"agent\": \"shop\"}" | cut -d\" -f4)
        curl -sS --fail-with-body -H "$AUTH" 127.0.0.1:8080/v1/conversations/$ID/messages -d "{\"text\": \"Where is order 1042?\"}"'
}

step_test() { in_checkout "make test ${TESTS:+TESTS='$TESTS'}"; }

step_install() {
    in_checkout 'make install; scripts/check_hardening.sh /usr/local/bin/beseda'
    mount -t tmpfs hidden "$workshop/home"
    try_installed "$workshop"
    umount "$workshop/home"
}

step_deb() {
    local target=$roots/$release-package
    in_checkout 'make deb'
    rm -rf --one-file-system "$target"
    make_root "$target"
    cp "$workshop$checkout"/build/beseda_*.deb "$target/beseda.deb"
    inside "$target" root 'apt-get -qq update; apt-get -qq install -y --no-install-recommends /beseda.deb >/dev/null'
    try_installed "$target"
    umount --lazy "$target/proc" "$target/dev"
}

step_service() {
    local target=$roots/$release-package disk=$roots/disk.img
    apt_install e2fsprogs qemu-system-x86
    make_root "$target"
    inside "$target" root 'apt-get -qq install -y --no-install-recommends curl dbus linux-image-cloud-amd64 systemd-sysv >/dev/null'
    umount --lazy "$target/proc" "$target/dev"
    cp "$root/scripts/service_trial.sh" "$target"
    mkfs.ext4 -q -F -d "$target" "$disk" 4G
    timeout 1800 qemu-system-x86_64 -cpu max -m 2G -nic none -nographic -no-reboot -drive "file=$disk,format=raw,if=virtio" \
        -kernel "$target/vmlinuz" -initrd "$target/initrd.img" \
        -append 'root=/dev/vda rw console=ttyS0 quiet panic=-1 systemd.run=/service_trial.sh' </dev/null | tee "$disk.log"
    grep -q ': The service works' "$disk.log"
}

prepare_workshop
for step in "$@"; do
    say "Debian $release: $step"
    "step_$step"
done
say "Debian $release passed: $*"
