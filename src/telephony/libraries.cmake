target_include_directories(core SYSTEM PUBLIC "${BESEDA_DEPS}/libre/include")
add_library(libre STATIC "${BESEDA_DEPS}/libre/libre.o")
set_target_properties(libre PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(libre PUBLIC PkgConfig::system resolv)
# Only libre calls accept(), and worker/strangers.c stands in for it.
target_link_options(libre INTERFACE LINKER:--wrap=accept LINKER:--undefined=__wrap_accept)
target_link_libraries(core PUBLIC libre)
# The SIP process loads it: see worker/spandsp.c.
needs_package_of_library(spandsp)
