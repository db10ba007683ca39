palm_section(mutants Expressions.cpp Sites.cpp Statements.cpp)
