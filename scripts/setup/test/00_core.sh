apt_install ccache mold libcmocka-dev openssl sqlite3
npm_install .
