# A program of its own, so that the server neither loads FFmpeg nor is linked with it.
pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswresample libswscale)
add_executable(beseda-media "${CMAKE_CURRENT_LIST_DIR}/main.c")
target_link_options(beseda-media PRIVATE -Wl,--as-needed)
target_link_libraries(beseda-media core PkgConfig::ffmpeg)
ship_target(document beseda-media "${CMAKE_SOURCE_DIR}/src/document/media.c")
