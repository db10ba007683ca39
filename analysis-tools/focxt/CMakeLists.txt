palm_section(context Catalogue.cpp Context.cpp ContextSection.cpp Directives.cpp Excerpts.cpp Uses.cpp)
palm_tool(focxt Main.cpp)
target_link_libraries(focxt PRIVATE context_section)

find_program(PALM_PYTHON python3)
add_test(NAME focxt-tool COMMAND "${PALM_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/tests/check_tool.py" $<TARGET_FILE:focxt>)
