find_package(GTest REQUIRED)
include(GoogleTest)

# nakwin_add_test(NAME SOURCES file... LIBRARIES target... [LABEL label])
function(nakwin_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES")
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  nakwin_add_program(${name} SOURCES ${arg_SOURCES}
    LIBRARIES ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  # Tests take longer to compile than to run.
  target_compile_options(${name} PRIVATE -O0)
  # The target LABEL_tests builds the tests of one label.
  if(NOT TARGET ${arg_LABEL}_tests)
    add_custom_target(${arg_LABEL}_tests)
  endif()
  add_dependencies(${arg_LABEL}_tests ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${arg_LABEL} TIMEOUT 300)
endfunction()
add_subdirectory(simulator)
add_subdirectory(backoff)
add_subdirectory(faults)
add_subdirectory(pgm)
add_subdirectory(window)
add_subdirectory(nakretry)
add_subdirectory(fuzz)
add_subdirectory(nakcast)
add_subdirectory(end_to_end)
add_subdirectory(net)

if(NAKWIN_ALL_TESTS)
  add_subdirectory(packaging)
endif()
add_subdirectory(asio)
