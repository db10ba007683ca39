cmake_minimum_required(VERSION 3.16)
project(ring C)

option(RING_SMALL_INDEX "Keep positions in one byte" OFF)
option(RING_LARGE "Hold 1000 items instead of 100" OFF)

add_library(ring ring.c)
target_compile_definitions(ring PUBLIC $<$<BOOL:${RING_SMALL_INDEX}>:RING_SMALL_INDEX> $<$<BOOL:${RING_LARGE}>:RING_LARGE>)

enable_testing()
add_executable(ring_test ring_test.c)
target_link_libraries(ring_test ring)
add_test(NAME ring_test COMMAND ring_test)
