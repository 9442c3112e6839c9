if(NOT NAKWIN_FUZZ)
  return()
endif()

add_library(fuzz_harness STATIC harness.cc player.cc)
nakwin_configure_target(fuzz_harness)
target_include_directories(fuzz_harness PUBLIC
  ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_harness PUBLIC nakwin::pgm)

set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus)
nakwin_add_program(make_seeds SOURCES make_seeds.cc LIBRARIES fuzz_harness)
add_test(NAME Fuzz.MakeSeeds COMMAND make_seeds ${corpus})
set_tests_properties(Fuzz.MakeSeeds PROPERTIES
  LABELS fuzz FIXTURES_SETUP fuzz_seeds)

set(NAKWIN_FUZZ_SECONDS 4 CACHE STRING "How long ctest runs each fuzzer")
foreach(name packet framing source receiver)
  set(fuzzer ${name}_fuzzer)
  nakwin_add_program(${fuzzer} SOURCES ${fuzzer}.cc entry_point.cc
    LIBRARIES fuzz_harness)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_test(NAME Fuzz.${name}
    COMMAND ${fuzzer} ${corpus}/${name} -max_total_time=${NAKWIN_FUZZ_SECONDS}
            -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=16)
  set_tests_properties(Fuzz.${name} PROPERTIES
    LABELS fuzz FIXTURES_REQUIRED fuzz_seeds)
endforeach()
