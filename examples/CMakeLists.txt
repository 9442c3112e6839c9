nakwin_add_program(chat SOURCES chat.cc LIBRARIES nakwin::group absl::strings)

nakwin_add_program(poll_loop SOURCES poll_loop.cc
  LIBRARIES nakwin::window Threads::Threads)
add_test(NAME example.poll_loop COMMAND poll_loop)
set_tests_properties(example.poll_loop PROPERTIES LABELS loopback TIMEOUT 60
  PASS_REGULAR_EXPRESSION "^the squares add up to 338350, after 14 gaps\n$")

nakwin_add_program(moldudp64 SOURCES moldudp64/main.cc LIBRARIES nakwin::window)
add_test(NAME example.moldudp64 COMMAND moldudp64)
set_tests_properties(example.moldudp64 PROPERTIES LABELS unit TIMEOUT 60)
