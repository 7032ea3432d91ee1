# For replies in XML and HTML. It is loaded on first use.
apt_install libxml2-dev
