nakwin_add_test(nakcast_test LABEL threads
  SOURCES command_line_test.cc files_test.cc reporting_test.cc stream_test.cc
  LIBRARIES nakcast_parts)
