apt_install ca-certificates cmake curl dpkg-dev g++ gcc libc6-dev ninja-build pkg-config tzdata xz-utils \
    libcurl4-openssl-dev libpcre2-dev libsodium-dev libsqlite3-dev libssl-dev liburiparser-dev libutf8proc-dev \
    libuv1-dev libyaml-dev

# Debian 12 has no yyjson, and ships llhttp only as sources, in a package that would pull in Node.
debian_unpack deb-src trixie yyjson
debian_unpack deb bookworm node-llhttp
