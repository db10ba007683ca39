palm_section(chains Chains.cpp ChainsSection.cpp Cover.cpp Exceptions.cpp GraphBuilder.cpp Guide.cpp Output.cpp
  PathSearch.cpp Survey.cpp Terms.cpp Wording.cpp)
palm_tool(brinfo Drawing.cpp Main.cpp)
target_link_libraries(brinfo PRIVATE chains_section)

find_program(PALM_PYTHON python3)
foreach(source branches.c switches.c loops.c feasibility.cpp exceptions.cpp classes.cpp)
  add_test(NAME brinfo-${source} COMMAND "${PALM_PYTHON}" check_chains.py $<TARGET_FILE:brinfo> ${source}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/tests")
endforeach()
add_test(NAME brinfo-tool COMMAND "${PALM_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/tests/check_tool.py" $<TARGET_FILE:brinfo>)
