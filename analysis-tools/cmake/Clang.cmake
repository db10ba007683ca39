# Finds Clang's headers and its two shared libraries under CMAKE_PREFIX_PATH, or above LLVM_DIR.
# LLVM's own package files are not used: they demand every static archive and the development files of its dependencies.
set(hints "")
if(LLVM_DIR)
  list(APPEND hints "${LLVM_DIR}/../../.." "${LLVM_DIR}")
endif()
find_path(PALM_CLANG_INCLUDE_DIR clang/Tooling/Tooling.h HINTS ${hints} PATHS /usr/lib/llvm-17 PATH_SUFFIXES include)
if(NOT PALM_CLANG_INCLUDE_DIR)
  message(FATAL_ERROR "Clang's development files were not found. Pass -DCMAKE_PREFIX_PATH=<prefix of LLVM 17>.")
endif()
get_filename_component(llvm_prefix "${PALM_CLANG_INCLUDE_DIR}" DIRECTORY)

file(STRINGS "${PALM_CLANG_INCLUDE_DIR}/clang/Basic/Version.inc" version_line REGEX "define CLANG_VERSION_MAJOR ")
string(REGEX MATCH "[0-9]+" clang_major "${version_line}")
if(clang_major LESS 17)
  message(FATAL_ERROR "${llvm_prefix} holds Clang ${clang_major}. Pass -DCMAKE_PREFIX_PATH=<prefix of LLVM 17>.")
endif()

set(library_folders "${llvm_prefix}/lib" "${llvm_prefix}/lib64")
find_library(PALM_CLANG_LIBRARY NAMES clang-cpp "libclang-cpp.so.${clang_major}"
  PATHS ${library_folders} NO_DEFAULT_PATH REQUIRED)
find_library(PALM_LLVM_LIBRARY NAMES "LLVM-${clang_major}" LLVM PATHS ${library_folders} NO_DEFAULT_PATH REQUIRED)
find_path(PALM_CLANG_RESOURCE_DIR include/stddef.h
  PATHS ${library_folders} PATH_SUFFIXES "clang/${clang_major}" NO_DEFAULT_PATH REQUIRED)

add_library(palm_clang INTERFACE)
target_include_directories(palm_clang SYSTEM INTERFACE "${PALM_CLANG_INCLUDE_DIR}")
target_link_libraries(palm_clang INTERFACE "${PALM_CLANG_LIBRARY}" "${PALM_LLVM_LIBRARY}")
target_compile_definitions(palm_clang INTERFACE NDEBUG "PALM_CLANG_RESOURCE_DIR=\"${PALM_CLANG_RESOURCE_DIR}\"")
target_compile_options(palm_clang INTERFACE -O2 -fno-rtti -Wall -Wextra -Wno-nonnull)
if(NOT APPLE)
  # Those libraries may need a newer libstdc++ than the linker sees. The run path finds the one beside them.
  target_link_options(palm_clang INTERFACE LINKER:--allow-shlib-undefined)
endif()
