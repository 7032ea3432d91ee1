# The tests start their own servers. MariaDB's core packages hold no service; PostgreSQL's package would make and start
# one, so it is only unpacked.
apt_install mariadb-client-core mariadb-server-core postgresql-client-15 libicu72 libxml2
debian_unpack deb bookworm postgresql-15

[ -z "${BESEDA_TEST_MYSQL:-}" ] || conda_install mysql 'mysql-server>=8' mysql-client
