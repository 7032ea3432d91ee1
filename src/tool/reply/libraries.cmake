target_link_libraries(core PUBLIC expat)
