target_link_libraries(core PUBLIC stemmer)

# Only ICU's headers: it is loaded by the first template that formats a date or a number.
pkg_check_modules(icu REQUIRED icu-i18n)
needs_package_of_library(icui18n)
set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/localise.c" PROPERTIES INCLUDE_DIRECTORIES "${icu_INCLUDE_DIRS}")

# ONNX Runtime is loaded on first use: see onnx.c.
set_source_files_properties(src/base/onnx.c PROPERTIES
                            COMPILE_OPTIONS "-isystem${BESEDA_DEPS}/libonnxruntime-dev/usr/include/onnxruntime")
