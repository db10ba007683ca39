cmake_minimum_required(VERSION 3.16)
project(sizes C)

add_library(sizes src/sizes.c)
target_include_directories(sizes PUBLIC include)

enable_testing()
add_executable(check_sizes tests/check_sizes.c)
target_link_libraries(check_sizes PRIVATE sizes)
add_test(NAME check_sizes COMMAND check_sizes)
