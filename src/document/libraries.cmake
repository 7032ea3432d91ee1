# The reader is a program of its own, so that the server loads none of these libraries.
pkg_check_modules(readers REQUIRED IMPORTED_TARGET libxml-2.0 libzip md4c-html md4c)

file(GLOB xls_sources "${BESEDA_DEPS}/libxls/libxls/*.c")
add_library(xls STATIC ${xls_sources})
target_include_directories(xls PRIVATE "${BESEDA_DEPS}/libxls")
target_compile_options(xls PRIVATE -fno-sanitize=all -g0 -w)

file(GLOB reader_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/reader/*.c")
set_source_files_properties(${reader_sources} PROPERTIES
                            COMPILE_OPTIONS "-isystem${BESEDA_DEPS}/libxls;-isystem/usr/include/libxml2")
add_executable(beseda-reader "${CMAKE_CURRENT_LIST_DIR}/reader/main.c")
target_link_directories(beseda-reader PRIVATE "${BESEDA_DEPS}/pdfium")
target_link_options(beseda-reader PRIVATE -Wl,--as-needed)
target_link_libraries(beseda-reader core xls PkgConfig::readers pdfium)
ship_target(document beseda-reader "${CMAKE_CURRENT_LIST_DIR}/reading.c")
ship(document "${BESEDA_DEPS}/pdfium/libpdfium.so" "${BESEDA_DEPS}/pdfium/pdfium.LICENSES"
     "${BESEDA_DEPS}/libxls/libxls.LICENSE")
