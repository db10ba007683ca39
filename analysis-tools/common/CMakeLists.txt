add_library(palm_common STATIC Functions.cpp Heap.cpp Json.cpp ProjectFiles.cpp Section.cpp Tool.cpp)
target_include_directories(palm_common PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(palm_common PUBLIC palm_clang)
target_precompile_headers(palm_common PRIVATE Precompiled.h)
