nakwin_add_test(backoff_test
  SOURCES backoff_policy_test.cc delays_test.cc units_test.cc
  LIBRARIES nakwin::window)
nakwin_add_test(pause_test LABEL threads
  SOURCES async_pause_test.cc backoff_timer_test.cc
  LIBRARIES nakwin::asio)
