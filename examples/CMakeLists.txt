nakwin_add_program(chat SOURCES chat.cc LIBRARIES nakwin::group absl::strings)
