npm_install bench/sql
