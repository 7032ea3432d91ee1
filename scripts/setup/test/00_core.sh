# Its name puts it first, since the other steps need its npm.
apt_install libcmocka-dev openssl sqlite3

# The Makefile puts conda-node/bin first on PATH.
node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null || conda_install node 'nodejs=22'
npm_install .
