nakwin_add_test(units_test SOURCES units_test.cc LIBRARIES nakwin::window)
