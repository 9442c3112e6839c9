if(NOT NAKWIN_ALL_TESTS)
  return()
endif()

find_library(ZMQ_LIBRARY zmq REQUIRED)
nakwin_add_test(interop_test
  SOURCES wireshark_test.cc zeromq.cc zeromq_test.cc
  LIBRARIES end_to_end_support test_lab ${ZMQ_LIBRARY} LABEL lab)
target_compile_definitions(interop_test PRIVATE
  NAKCAST_PATH="$<TARGET_FILE:nakcast>")
