# "make install" and "make deb".

install(TARGETS beseda DESTINATION bin)
install(FILES LICENSE DESTINATION share/doc/beseda RENAME copyright)
install(FILES README.md README.ru.md packaging/third-party.txt DESTINATION share/doc/beseda)
install(DIRECTORY docs DESTINATION share/doc/beseda)

# For the works that third-party.txt lists.
function(install_licence name file)
    install(FILES "${file}" DESTINATION share/doc/beseda/licenses RENAME "${name}")
endfunction()
install_licence(console.md "${CMAKE_BINARY_DIR}/console/licenses/console.md")
install_licence(widget.md "${CMAKE_BINARY_DIR}/console/licenses/widget.md")
install_licence(duckdb packaging/duckdb.LICENSE) # conda-forge's package installs none
install_licence(gcc "${BESEDA_DEPS}/conda-duckdb/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION")
file(GLOB icu_licence "${BESEDA_DEPS}/conda-duckdb/share/icu/[0-9]*/LICENSE")
install_licence(icu "${icu_licence}")
install_licence(libre "${BESEDA_DEPS}/libre/docs/COPYING")
install_licence(llhttp "${BESEDA_DEPS}/node-llhttp/usr/share/doc/node-llhttp/copyright")
install_licence(moment /usr/share/doc/libjs-moment/copyright)
install_licence(quickjs "${BESEDA_DEPS}/quickjs/LICENSE")
install_licence(underscore /usr/share/doc/libjs-underscore/copyright)
install_licence(yyjson "${BESEDA_DEPS}/yyjson/LICENSE")

# The program prints these from its table of commands.
function(install_printed path)
    set(file "${CMAKE_BINARY_DIR}/share/${path}")
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/share/${folder}")
    add_custom_command(TARGET beseda POST_BUILD COMMAND beseda ${ARGN} > "${file}")
    install(FILES "${file}" DESTINATION "share/${folder}")
endfunction()
install_printed(man/man1/beseda.1 manual)
install_printed(bash-completion/completions/beseda completion)

# The service is only the package's.
set(debian "${CMAKE_SOURCE_DIR}/packaging/debian")
set(only_in_package COMPONENT service EXCLUDE_FROM_ALL)
install(FILES "${debian}/beseda.service" DESTINATION /lib/systemd/system ${only_in_package})
install(FILES "${debian}/environment" DESTINATION /etc/beseda PERMISSIONS OWNER_READ OWNER_WRITE ${only_in_package})

needs_package(adduser ca-certificates init-system-helpers tzdata)
get_property(needed_packages GLOBAL PROPERTY needed_packages)
list(JOIN needed_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Beseda project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server for chat and phone agents")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Its agents call a company's APIs, MCP servers and databases, fill in forms,
and hand conversations to other agents, scenarios and people.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${debian}/conffiles" "${debian}/postinst" "${debian}/prerm" "${debian}/postrm")
include(CPack)
