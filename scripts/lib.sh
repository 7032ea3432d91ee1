# Helpers shared by the set-up scripts. Source it from bash.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Downloads are large and the same for every checkout, so they live outside the tree.
cache=${BESEDA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/beseda}
mkdir -p "$cache"

say() { printf '==> %s\n' "$*" >&2; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
apt_install() {
    local missing=() package
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y \
        --no-install-recommends "${missing[@]}" >&2
}

# The Debian mirror that this machine uses.
debian_mirror() {
    [ -n "$(apt-get indextargets)" ] || as_root apt-get -qq update >&2
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Unpacks a package of another Debian release into $cache/NAME, checked by Debian's keyring. A private sources list
# leaves the system's apt alone. The form is deb, deb-src, or root: the package with all that it depends on.
debian_unpack() {
    local form=$1 release=$2 name=$3 work mirror package
    [ ! -d "$cache/$name" ] || return 0
    say "Fetching $name from Debian $release"
    work=$(mktemp -d "$cache/unpack.XXXXXX")
    mkdir -p "$work/lists/partial" "$work/cache" "$work/out"
    mirror=$(debian_mirror)
    echo "${form/root/deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $release main" >"$work/list"
    local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/list" -o Dir::Etc::sourceparts=-
        -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    if [ "$form" = deb-src ]; then
        (cd "$work/out" && "${apt[@]}" source "$name" >/dev/null)
    elif [ "$form" = root ]; then
        mkdir -p "$work/cache/archives/partial" && touch "$work/status"
        "${apt[@]}" -o "Dir::State::status=$work/status" -o Debug::NoLocking=1 install -y --download-only \
            --no-install-recommends "$name" >/dev/null
        for package in "$work"/cache/archives/*.deb; do dpkg-deb -x "$package" "$work/out/tree"; done
    else
        (cd "$work/out" && "${apt[@]}" download "$name" && dpkg-deb -x ./*.deb tree)
    fi
    mv "$(find "$work/out" -mindepth 1 -maxdepth 1 -type d)" "$cache/$name"
    rm -rf "$work"
}

# Makes $cache/python-NAME, a virtual environment that holds the given requirements.
python_install() {
    local place=$cache/python-$1
    shift
    [ "$(cat "$place/requirements" 2>/dev/null)" != "$*" ] || return 0
    apt_install python3-venv
    say "Installing $* from PyPI"
    /usr/bin/python3 -m venv "$place" && "$place/bin/pip" -q install "$@" >&2 && echo "$*" >"$place/requirements"
}

# Makes $cache/conda-NAME from conda-forge's packages.
conda_install() {
    local place=$cache/conda-$1
    shift
    [ "$(cat "$place/requirements" 2>/dev/null)" != "$*" ] || return 0
    python_install rattler 'py-rattler>=0.9,<1' || return
    say "Installing $* from conda-forge"
    "$cache/python-rattler/bin/python" "$root/scripts/conda_install.py" "$place" "$@" >&2 &&
        echo "$*" >"$place/requirements"
}

# download REPOSITORY FILE FOLDER, from Hugging Face. An interrupted download goes on where it stopped.
download() {
    [ ! -f "$3/$2" ] || return 0
    say "Downloading $2 of $1"
    curl --fail --location --progress-bar --retry 2 --connect-timeout 10 --speed-time 30 \
        --continue-at - --create-dirs --output "$3/$2.part" \
        "${HF_ENDPOINT:-https://huggingface.co}/$1/resolve/main/$2" && mv "$3/$2.part" "$3/$2"
}

# Installs the locked npm packages of a folder of this checkout. A copy is kept under the lock file's digest, because
# copying takes an eighth of the time that npm does.
npm_install() {
    local folder=$root/$1 kept work
    [ ! "$folder/node_modules/.package-lock.json" -nt "$folder/package-lock.json" ] || return 0
    kept=$cache/npm/$({ node --version && cat "$folder"/package{,-lock}.json; } | sha256sum | cut -c1-20)
    if [ -d "$kept" ]; then
        rm -rf "$folder/node_modules"
        work=$(mktemp -d "$root/build/npm.XXXXXX")
        cp -a "$kept/." "$work" && touch "$kept" "$work/.package-lock.json" && mv -T "$work" "$folder/node_modules"
        return
    fi
    say "Installing the npm packages of $1"
    (cd "$folder" && SCARF_ANALYTICS=false DO_NOT_TRACK=1 npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
    mkdir -p "$cache/npm"
    find "$cache/npm" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} +
    work=$(mktemp -d "$cache/npm/work.XXXXXX")
    cp -a "$folder/node_modules/." "$work" && { mv -T "$work" "$kept" || rm -rf "$work"; }
}
