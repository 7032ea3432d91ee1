pkg_check_modules(speexdsp REQUIRED IMPORTED_TARGET speexdsp)
target_link_libraries(core PUBLIC PkgConfig::speexdsp)

file(GLOB detector_files "${BESEDA_DEPS}/detector/*")
ship(detector ${detector_files})

add_executable(bench-detect EXCLUDE_FROM_ALL bench/detector/detect.c)
target_link_libraries(bench-detect core -l:libwebrtc_audio_processing.so.1)
