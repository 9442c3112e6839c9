nakwin_add_test(window_test
  SOURCES model_test.cc
  LIBRARIES nakwin::window)
