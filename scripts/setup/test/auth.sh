# A real OAuth server.
npm_install tests/e2e/auth
