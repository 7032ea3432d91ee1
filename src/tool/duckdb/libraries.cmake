# With the ICU and the newer C++ runtime that it was built against.
file(GLOB duckdb_icu "${BESEDA_DEPS}/conda-duckdb/lib/libicu*.so.[0-9][0-9]")
list(FILTER duckdb_icu INCLUDE REGEX "libicu(data|i18n|uc)[.]")
set(duckdb_libraries libduckdb.so libstdc++.so.6 libgcc_s.so.1)
list(TRANSFORM duckdb_libraries PREPEND "${BESEDA_DEPS}/conda-duckdb/lib/")
ship(duckdb ${duckdb_libraries} ${duckdb_icu})
