apt_install clang-format-19 clang-tidy-19 git
