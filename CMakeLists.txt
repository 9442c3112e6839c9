cmake_minimum_required(VERSION 3.25)
project(nakwin VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "The NAK receiver window for group communication")

include(GNUInstallDirs)
include(cmake/targets.cmake)

option(BUILD_TESTING "Build the tests" ON)
option(NAKWIN_ALL_TESTS "Add the tests that need the lab or outside programs" OFF)
option(NAKWIN_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
option(NAKWIN_BUILD_BENCHMARKS "Build the benchmarks" OFF)

find_package(absl REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(examples)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NAKWIN_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
