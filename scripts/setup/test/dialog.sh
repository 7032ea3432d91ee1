npm_install tests/e2e/dialog
