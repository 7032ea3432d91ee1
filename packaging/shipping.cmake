# What the program needs at run time besides the libraries that it links. For use in a libraries.cmake.

# Puts files where shipped_path(arena, "FOLDER") finds them: as links in the build tree, and as copies when installed.
function(ship folder)
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/../lib/beseda/${folder}")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        file(REAL_PATH "${file}" content)
        file(CREATE_LINK "${content}" "${CMAKE_BINARY_DIR}/../lib/beseda/${folder}/${name}" SYMBOLIC)
        install(FILES "${content}" DESTINATION "lib/beseda/${folder}" RENAME "${name}")
    endforeach()
endfunction()

# Debian packages that hold data, or a library that is loaded on first use.
function(needs_package)
    set_property(GLOBAL APPEND PROPERTY needed_packages ${ARGN})
endfunction()

# The same, for the package that holds this machine's libNAME.so, whose own name differs between Debian's releases.
function(needs_package_of_library name)
    find_library(${name}_library ${name} REQUIRED)
    file(REAL_PATH "${${name}_library}" file)
    execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    needs_package(${package})
endfunction()

# Builds a program or a module into such a folder, and gives one source file its name there as the macro SHIPPED_NAME.
# The builds of a checkout share the folder, so each has a name of its own.
function(ship_target folder target source)
    cmake_path(GET CMAKE_BINARY_DIR FILENAME build)
    string(REGEX REPLACE "-release$" "" name "${target}-${build}")
    set(place "${CMAKE_BINARY_DIR}/../lib/beseda/${folder}")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME "${name}" PREFIX "" RUNTIME_OUTPUT_DIRECTORY "${place}"
                          LIBRARY_OUTPUT_DIRECTORY "${place}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_DEFINITIONS "SHIPPED_NAME=\"${folder}/${name}\"")
    install(TARGETS ${target} DESTINATION "lib/beseda/${folder}")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL add_dependencies beseda ${target})")
endfunction()
