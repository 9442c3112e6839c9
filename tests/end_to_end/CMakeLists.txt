add_library(end_to_end_support STATIC nakcast_fixture.cc process.cc)
nakwin_configure_target(end_to_end_support)
target_compile_options(end_to_end_support PRIVATE -O0)
target_include_directories(end_to_end_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(end_to_end_support PRIVATE
  NAKCAST_PATH="$<TARGET_FILE:nakcast>")
target_link_libraries(end_to_end_support
  PUBLIC GTest::gmock PRIVATE absl::str_format)
add_dependencies(end_to_end_support nakcast)

nakwin_add_test(nakcast_loopback_test LABEL loopback
  SOURCES nakcast_faults_test.cc nakcast_transfers_test.cc
  LIBRARIES end_to_end_support)

if(NAKWIN_ALL_TESTS)
  nakwin_add_program(nakcast_lab_test SOURCES nakcast_lab_test.cc
    LIBRARIES end_to_end_support GTest::gtest_main)
  target_compile_options(nakcast_lab_test PRIVATE -O0)

  # Runs one suite of nakcast_lab_test in a lab of its own.
  function(add_lab_suite suite receivers loss_permille)
    set(name ${suite}.${receivers}Hosts.Loss${loss_permille}Permille)
    add_test(NAME ${name}
      COMMAND ${PROJECT_SOURCE_DIR}/tools/lab -n ${receivers} -l ${loss_permille}
              $<TARGET_FILE:nakcast_lab_test> --gtest_filter=${suite}.*)
    set_tests_properties(${name} PROPERTIES LABELS lab TIMEOUT 300
      FAIL_REGULAR_EXPRESSION "Running 0 tests")
  endfunction()

  foreach(loss_permille 0 10 100)
    add_lab_suite(NakcastLabFiles 3 ${loss_permille})
  endforeach()
  add_lab_suite(NakcastLabFaults 3 10)
  add_lab_suite(NakcastLabCrowd 32 10)
endif()
