apt_install python3
npm_install tests/e2e/dialog
