nakwin_add_test(asio_window_test SOURCES asio_window_test.cc
  LIBRARIES nakwin::asio LABEL threads)
