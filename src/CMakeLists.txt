nakwin_add_library(window
  backoff/backoff_policy.cc
  backoff/backoff_timer.cc
  backoff/delays.cc
)
target_link_libraries(nakwin_window
  PUBLIC absl::status absl::statusor
  PRIVATE absl::strings absl::time)

nakwin_add_library(asio
  asio/async_pause.cc
)
target_link_libraries(nakwin_asio
  PUBLIC nakwin::window Boost::headers Threads::Threads)
