# SentencePiece is linked by a small module, and ONNX Runtime is loaded by name, both on first use.
enable_language(CXX)
add_library(tokenizer MODULE "${CMAKE_CURRENT_LIST_DIR}/tokenizer_module.cc")
target_include_directories(tokenizer PRIVATE src)
target_compile_options(tokenizer PRIVATE -fno-sanitize=all -g0)
target_link_libraries(tokenizer sentencepiece)
ship_target(embedding tokenizer "${CMAKE_CURRENT_LIST_DIR}/local.c")
needs_package_of_library(sentencepiece)

# None where the model could not be had.
file(GLOB embedding_files CONFIGURE_DEPENDS "${BESEDA_DEPS}/embedding/*")
ship(embedding ${embedding_files})
