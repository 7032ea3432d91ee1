apt_install libspandsp-dev

# libre is linked statically, from Debian 13's source, so that every system gets the one version that was tested.
debian_unpack deb-src trixie libre
if [ ! -f "$cache/libre/libre.o" ]; then
    say "Building libre"
    env -u MAKEFLAGS make -s -C "$cache/libre" -j"$(nproc)" libre.a RELEASE=1 USE_OPENSSL=1 USE_ZLIB= \
        EXTRA_CFLAGS='-w -g -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -ffunction-sections' >/dev/null
    # It has names such as base64_encode and crc32, which must not meet ours or another library's.
    ld -r --whole-archive "$cache/libre/libre.a" -o "$cache/libre/joined.o"
    objcopy --wildcard --keep-global-symbol={fd,httpauth,libre,mbuf,mem,mqueue,msg,net,pl,rand,re,rtcp,rtp,sa,sdp,sip,srtcp,srtp,tcp,telev,tls,tmr,udp}_\* \
        "$cache/libre/joined.o" "$cache/libre/libre.o"
fi
