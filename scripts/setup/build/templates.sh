# Dates, numbers and money in templates.
apt_install libicu-dev
