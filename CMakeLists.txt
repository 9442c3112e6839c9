cmake_minimum_required(VERSION 3.25)
project(nakwin VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "The NAK receiver window for group communication")

include(GNUInstallDirs)

option(NAKWIN_WINDOW_ONLY "Build only nakwin::window, which needs only abseil" OFF)
option(NAKWIN_WERROR "Treat compiler warnings as errors" OFF)
option(NAKWIN_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
add_subdirectory(src)

# A parent project gets the libraries and nothing else.
if(PROJECT_IS_TOP_LEVEL AND NOT NAKWIN_WINDOW_ONLY)
  option(BUILD_TESTING "Build the tests and the examples" ON)
  option(NAKWIN_ALL_TESTS "Add the tests that need the lab or outside programs" OFF)
  option(NAKWIN_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
  option(NAKWIN_BUILD_BENCHMARKS "Build the benchmarks" OFF)

  add_subdirectory(tools)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests)
  endif()
  if(NAKWIN_BUILD_BENCHMARKS)
    add_subdirectory(bench)
  endif()
endif()

if(NAKWIN_INSTALL)
  include(cmake/install.cmake)
endif()
