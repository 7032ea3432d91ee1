pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
target_link_libraries(core PUBLIC PkgConfig::seccomp)
set_source_files_properties(src/tool/duckdb/process.c PROPERTIES
                            COMPILE_DEFINITIONS "DUCKDB_FOLDER=\"${BESEDA_DEPS}/conda-duckdb/lib\"")
