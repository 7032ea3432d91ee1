# Hunspell is not linked: morphology.c loads it, and only in a worker.
target_include_directories(core SYSTEM PUBLIC "${BESEDA_DEPS}/quickjs")
target_link_libraries(core PUBLIC "${BESEDA_DEPS}/quickjs/libquickjs.a" expat)
needs_package(hunspell-en-us hunspell-ru libhunspell-1.7-0)
