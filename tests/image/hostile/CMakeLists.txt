cmake_minimum_required(VERSION 3.16)
project(hostile C)

add_library(hostile attempts.c)
target_include_directories(hostile PUBLIC .)
target_compile_definitions(hostile PRIVATE "SOURCE=\"${CMAKE_CURRENT_SOURCE_DIR}\"")

execute_process(COMMAND sh try.sh WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
