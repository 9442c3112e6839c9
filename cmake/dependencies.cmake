# What the libraries need. nakwin-config.cmake finds the same for a consumer.
# A parent project may bring its own abseil.
if(NOT TARGET absl::status)
  find_package(absl REQUIRED)
endif()
if(NOT NAKWIN_WINDOW_ONLY)
  find_package(Boost 1.81 REQUIRED CONFIG)
  find_package(Threads REQUIRED)
  find_package(tomlplusplus REQUIRED)
endif()
