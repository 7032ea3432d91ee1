apt_install libmariadb-dev libpq-dev
