# The console's and the widget's files, as a generated source.
file(GLOB console_sources CONFIGURE_DEPENDS console/*.* examples/amocrm/beseda.yaml examples/bitrix24/beseda.yaml
     src/model/suggested.json)
file(GLOB_RECURSE console_folders CONFIGURE_DEPENDS console/src/* console/widget/*)
add_custom_command(OUTPUT console/assets.c
                   COMMAND "${CMAKE_SOURCE_DIR}/scripts/build_console.sh" "${CMAKE_BINARY_DIR}/console"
                   DEPENDS ${console_sources} ${console_folders} scripts/build_console.sh
                   COMMENT "Building the console")
add_library(console_assets STATIC "${CMAKE_BINARY_DIR}/console/assets.c")
target_include_directories(console_assets PRIVATE src)
target_link_libraries(core PUBLIC console_assets)
