# No stable Debian has Asterisk, so it runs from a tree that holds all its libraries.
debian_unpack root sid asterisk
