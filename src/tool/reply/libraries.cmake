# Only its headers: it brings ICU with it, and most projects never get a reply in XML or HTML.
pkg_check_modules(libxml2 REQUIRED libxml-2.0)
needs_package_of_library(xml2)
file(REAL_PATH "${xml2_library}" libxml2_file)
string(REGEX MATCH "libxml2[.]so[.][0-9]+" libxml2_soname "${libxml2_file}")
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/markup.c" PROPERTIES
                            INCLUDE_DIRECTORIES "${libxml2_INCLUDE_DIRS}"
                            COMPILE_DEFINITIONS LIBXML2_SONAME="${libxml2_soname}")
