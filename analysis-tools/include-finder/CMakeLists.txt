palm_section(includes Includes.cpp)
palm_tool(include-finder Main.cpp)
target_link_libraries(include-finder PRIVATE includes_section)

add_test(NAME include-finder COMMAND "${CMAKE_COMMAND}" "-DTOOL=$<TARGET_FILE:include-finder>"
  "-DPROJECT=${CMAKE_CURRENT_BINARY_DIR}/sample project" -P "${CMAKE_CURRENT_SOURCE_DIR}/Test.cmake")
