# Code that has only to compile: each public header alone, and each C++ block of
# the manual as a file of its own.
set(sources "")

# Unlike file(WRITE), this leaves a file alone that has not changed.
function(add_source name text)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "@text@\n" @ONLY)
  set(sources ${sources} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  RELATIVE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/include/*.h)
foreach(header IN LISTS headers)
  add_source(${header} "#include <${header}>")
endforeach()

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  set_property(DIRECTORY APPEND PROPERTY
    CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
  file(READ ${PROJECT_SOURCE_DIR}/${page} rest)
  set(number 0)
  while(rest MATCHES "```cpp\n(.*)")
    set(rest "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} block)
    math(EXPR number "${number} + 1")
    add_source(${page}-block-${number} "${block}")
  endwhile()
endforeach()

add_library(compiles_alone OBJECT ${sources})
nakwin_configure_target(compiles_alone)
target_compile_options(compiles_alone PRIVATE -O0)
target_link_libraries(compiles_alone PRIVATE nakwin::group nakwin::asio)

add_test(NAME Layers.IncludeOnlyWhatTheyMayUse
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers ${PROJECT_SOURCE_DIR})
set_tests_properties(Layers.IncludeOnlyWhatTheyMayUse PROPERTIES LABELS lab)

foreach(way install debian_package shared_subdirectory fetched_window)
  add_test(NAME Embedding.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embed
    ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(Embedding.${way} PROPERTIES
    LABELS lab TIMEOUT 600 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
