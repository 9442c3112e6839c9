nakwin_add_test(window_test
  SOURCES delivery_test.cc model_test.cc nak_test.cc
  LIBRARIES nakwin::window)

# Apart from the rest, because it replaces operator new.
nakwin_add_test(window_memory_test
  SOURCES heap_meter.cc memory_test.cc
  LIBRARIES nakwin::window)
