apt_install clang-format-19 clang-tidy-19 clang-tools-19 git
