# Snowball's stemmers, for the search among functions.
apt_install libstemmer-dev
