pkg_check_modules(speexdsp REQUIRED IMPORTED_TARGET speexdsp)
target_link_libraries(core PUBLIC PkgConfig::speexdsp)

# ONNX Runtime is loaded on first use: see silero.c.
set_source_files_properties(src/speech/silero.c PROPERTIES
                            COMPILE_OPTIONS "-isystem${BESEDA_DEPS}/libonnxruntime-dev/usr/include/onnxruntime")
file(GLOB detector_files "${BESEDA_DEPS}/detector/*")
ship(detector ${detector_files})

add_executable(bench-detect EXCLUDE_FROM_ALL bench/detector/detect.c)
target_link_libraries(bench-detect core -l:libwebrtc_audio_processing.so.1)
