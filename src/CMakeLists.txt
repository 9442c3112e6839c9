nakwin_add_library(window
  backoff/backoff_policy.cc
  backoff/backoff_timer.cc
  backoff/delays.cc
  backoff/units.cc
  window/gap_tracker.cc
  window/gaps.cc
  window/nak_delays.cc
  window/printing.cc
  window/retransmit_scheduler.cc
)
target_link_libraries(nakwin_window
  PUBLIC absl::status absl::statusor
  PRIVATE absl::btree absl::strings absl::time)

if(NAKWIN_WINDOW_ONLY)
  return()
endif()

nakwin_add_library(asio
  asio/async_pause.cc
)
target_link_libraries(nakwin_asio
  PUBLIC nakwin::window Boost::headers Threads::Threads)

find_package(tomlplusplus REQUIRED)
nakwin_add_library(pgm
  pgm/policy.cc
  pgm/policy_file.cc
  pgm/policy_keys.cc
)
target_link_libraries(nakwin_pgm
  PUBLIC nakwin::window
  PRIVATE absl::str_format absl::strings tomlplusplus::tomlplusplus)
