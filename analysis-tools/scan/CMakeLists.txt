palm_tool(palm-scan CompactJson.cpp Main.cpp)
palm_section(definitions Definitions.cpp)
