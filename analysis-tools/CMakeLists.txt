cmake_minimum_required(VERSION 3.20)
project(palm-analysis-tools CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Compiling each target as one unit halves the first build.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
enable_testing()

include(cmake/Clang.cmake)
include(cmake/Tools.cmake)

add_subdirectory(common)
add_subdirectory(scan)

# Every other folder with a CMakeLists.txt is a section, a tool or both. The search runtime is built with each project.
file(GLOB parts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "*/CMakeLists.txt")
list(TRANSFORM parts REPLACE "/CMakeLists.txt$" "")
list(REMOVE_ITEM parts common scan search-runtime)
foreach(part IN LISTS parts)
  add_subdirectory("${part}")
endforeach()
