cmake_minimum_required(VERSION 3.25)
project(beseda VERSION 0.1.0 LANGUAGES C)

option(BESEDA_SANITIZE "Build with ASan and UBSan, and build the unit tests" OFF)
option(BESEDA_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(BESEDA_FUZZ "With BESEDA_SANITIZE and Clang, build the fuzz targets on libFuzzer" OFF)
set(BESEDA_DEPS "${CMAKE_SOURCE_DIR}/build/deps" CACHE PATH "Where scripts/setup.sh unpacks library sources")

set(CMAKE_C_STANDARD 23)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Paths are made relative, so that the cache serves every checkout.
find_program(ccache ccache)
if(ccache)
    set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${CMAKE_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${ccache}")
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()
if(BESEDA_SANITIZE)
    add_compile_options(-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined -fuse-ld=mold)
    if(BESEDA_FUZZ)
        add_compile_options(-fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__) # which GCC defines by itself
    endif()
elseif(BESEDA_SANITIZE_THREADS)
    add_compile_options(-O1 -g1 -fsanitize=thread -fno-omit-frame-pointer)
    add_link_options(-fsanitize=thread -fuse-ld=mold)
else()
    add_compile_options(-O2 -g -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS -fstack-protector-strong -fstack-clash-protection
                        -ffunction-sections -fdata-sections)
    add_link_options(-Wl,-z,relro,-z,now,-z,noexecstack -Wl,--gc-sections -Wl,--as-needed)
endif()

add_library(yyjson STATIC "${BESEDA_DEPS}/yyjson/src/yyjson.c")
target_include_directories(yyjson SYSTEM PUBLIC "${BESEDA_DEPS}/yyjson/src")
# Its unrolled readers take minutes to compile with the sanitizers.
target_compile_options(yyjson PRIVATE -fno-sanitize=all -g0)

file(GLOB llhttp_sources "${BESEDA_DEPS}/node-llhttp/usr/share/llhttp/*.c")
add_library(llhttp STATIC ${llhttp_sources})
target_include_directories(llhttp SYSTEM PUBLIC "${BESEDA_DEPS}/node-llhttp/usr/share/include/llhttp")
# Without strict mode several forms of request smuggling pass.
target_compile_definitions(llhttp PUBLIC LLHTTP_STRICT_MODE=1)
target_compile_options(llhttp PRIVATE -fno-sanitize=all -g0)

find_package(PkgConfig REQUIRED)
pkg_check_modules(system REQUIRED IMPORTED_TARGET
                  libcurl libpcre2-8 libsodium libssl libcrypto liburiparser libutf8proc libuv sqlite3 yaml-0.1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC src)
target_compile_definitions(core PUBLIC _GNU_SOURCE BESEDA_VERSION="${PROJECT_VERSION}")
# Relative, so that a compiler cache serves every checkout.
file(RELATIVE_PATH embedded_folder "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}/src")
# A newer compiler or library may warn, which must not stop a user's build.
target_compile_options(core PUBLIC -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                       -Wno-missing-field-initializers $<$<BOOL:${BESEDA_SANITIZE}>:-Werror> "-Wa,-I${embedded_folder}")
target_link_libraries(core PUBLIC yyjson llhttp PkgConfig::system m)

# Defines MACRO(X) in "lists.h" as X(name) for each file that matches, so that a new member of a family is one new file.
set(lists "#pragma once\n")
function(list_files macro pattern)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_SOURCE_DIR}/src" "src/${pattern}")
    string(REPLACE "/*/*" "/.+/*" name_in_path "${pattern}")
    string(REPLACE "*" "(.+)" name_in_path "${name_in_path}")
    list(TRANSFORM files REPLACE "^${name_in_path}$" "X(\\1)")
    list(SORT files)
    list(JOIN files " " members)
    set(lists "${lists}#define ${macro}(X) ${members}\n" PARENT_SCOPE)
endfunction()
list_files(MIGRATIONS "store/migrations/*.sql")
list_files(MODEL_APIS "model/*_api.c")
list_files(TOOL_KINDS "tool/*/kind.c")
list_files(CHANNEL_KINDS "channel/*/kind.c")
list_files(ROUTE_GROUPS "api/*/*_routes.c")
list_files(COMMANDS "cli/*_command.c")
file(CONFIGURE OUTPUT generated/lists.h CONTENT "${lists}")
target_include_directories(core PUBLIC "${CMAKE_BINARY_DIR}/generated")

# The compiler does not report the files that EMBED pulls in.
foreach(source IN LISTS sources)
    file(STRINGS "${source}" embedded REGEX "^EMBED\\(")
    string(REGEX MATCHALL "\"[^\"]+\"" embedded "${embedded}")
    list(TRANSFORM embedded REPLACE "\"(.+)\"" "${CMAKE_SOURCE_DIR}/src/\\1")
    set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${embedded}")
endforeach()
file(GLOB migrations CONFIGURE_DEPENDS src/store/migrations/*.sql)
set_source_files_properties(src/store/migrate.c PROPERTIES OBJECT_DEPENDS "${migrations}")

include(packaging/shipping.cmake)

# A folder that needs a library of its own says so in its libraries.cmake.
file(GLOB_RECURSE folder_libraries CONFIGURE_DEPENDS src/libraries.cmake)
foreach(file IN LISTS folder_libraries)
    include("${file}")
endforeach()

add_executable(beseda src/cli/main.c)
target_link_libraries(beseda core)
include(packaging/package.cmake)

if(BESEDA_SANITIZE_THREADS OR BESEDA_SANITIZE) # the latter, so that the linter finds it
    target_sources(beseda PRIVATE tests/threads/suppressions.c)
endif()

add_executable(example-shop examples/shop/backend.c)
target_link_libraries(example-shop core)

if(BESEDA_SANITIZE)
    enable_testing()
    pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
    file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
    foreach(source IN LISTS unit_tests)
        cmake_path(GET source STEM name)
        add_executable(${name} "${source}")
        target_link_libraries(${name} core PkgConfig::cmocka)
        add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}")
    endforeach()
    include(tests/fuzz/targets.cmake)
endif()
