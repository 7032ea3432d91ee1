npm_install bench/turn
