pkg_check_modules(sql_clients REQUIRED IMPORTED_TARGET libmariadb libpq)
target_link_libraries(core PUBLIC PkgConfig::sql_clients)
