palm_tool(palm-scan Main.cpp)
