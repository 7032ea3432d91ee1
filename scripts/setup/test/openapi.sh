# Prism judges the requests, and json-schema-faker makes up their arguments.
npm_install tests/e2e/openapi
