apt_install openssl
npm_install bench/channels
conda_install node22 'nodejs=22'
