apt_install libexpat1-dev
