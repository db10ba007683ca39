palm_tool(palm-scan Main.cpp)
palm_section(definitions Definitions.cpp)
