if(NOT TARGET simulator)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/simulator simulator)
endif()
nakwin_add_program(scaling_bench SOURCES scaling.cc
  LIBRARIES simulator absl::str_format)
