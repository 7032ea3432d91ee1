pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
target_link_libraries(core PUBLIC PkgConfig::seccomp)
