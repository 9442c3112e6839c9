if(NOT NAKWIN_ALL_TESTS)
  return()
endif()

add_library(test_lab STATIC lab.cc)
nakwin_configure_target(test_lab)
target_compile_options(test_lab PRIVATE -O0)
target_compile_definitions(test_lab PRIVATE
  NAKWIN_LAB="${PROJECT_SOURCE_DIR}/tools/lab")
target_link_libraries(test_lab PUBLIC test_peer absl::strings absl::str_format)

nakwin_add_test(lab_test SOURCES lab_test.cc LIBRARIES test_lab LABEL lab)

nakwin_add_program(soak SOURCES soak.cc soak_member.cc LIBRARIES test_lab)
target_compile_options(soak PRIVATE -O0)
add_dependencies(lab_tests soak)
add_test(NAME Lab.Soak COMMAND soak 15s)
set_tests_properties(Lab.Soak PROPERTIES LABELS lab TIMEOUT 120)
