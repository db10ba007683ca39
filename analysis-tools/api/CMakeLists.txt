palm_section(api
  ApiSection.cpp Bodies.cpp Callables.cpp Constants.cpp Instantiations.cpp Names.cpp Records.cpp Types.cpp ValueFlow.cpp
  Wrappers.cpp)
