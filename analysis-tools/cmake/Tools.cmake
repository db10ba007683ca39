function(palm_use_common target)
  target_link_libraries(${target} PRIVATE palm_common)
  target_precompile_headers(${target} REUSE_FROM palm_common)
endfunction()

# palm_section(<name> <source>...) makes the object library <name>_section, and links it into palm-scan.
function(palm_section name)
  add_library(${name}_section OBJECT ${ARGN})
  palm_use_common(${name}_section)
  target_link_libraries(palm-scan PRIVATE ${name}_section)
endfunction()

# palm_tool(<name> <source>...) makes the program bin/<name>.
function(palm_tool name)
  add_executable(${name} ${ARGN})
  palm_use_common(${name})
  install(TARGETS ${name})
endfunction()
