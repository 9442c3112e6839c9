add_library(window_comparison OBJECT comparison.cc)
nakwin_configure_target(window_comparison)
target_link_libraries(window_comparison
  PUBLIC nakwin::window benchmark::benchmark)

nakwin_add_program(window_bench SOURCES window_bench.cc traces.cc
  LIBRARIES window_comparison absl::btree)

find_path(OPENPGM_INCLUDE_DIR pgm/pgm.h PATH_SUFFIXES pgm-5.3)
find_library(OPENPGM_STATIC_LIBRARY libpgm.a)
if(OPENPGM_INCLUDE_DIR AND OPENPGM_STATIC_LIBRARY)
  target_sources(window_bench PRIVATE openpgm.cc)
  target_compile_definitions(window_bench PRIVATE NAKWIN_HAVE_OPENPGM)
  target_include_directories(window_bench SYSTEM PRIVATE ${OPENPGM_INCLUDE_DIR})
  target_link_libraries(window_bench PRIVATE ${OPENPGM_STATIC_LIBRARY})
else()
  message(STATUS "window_bench leaves out OpenPGM: libpgm-dev is not installed")
endif()

nakwin_add_program(window_scale_bench SOURCES window_scale_bench.cc
  LIBRARIES window_comparison)

nakwin_add_program(window_memory_bench
  SOURCES window_memory_bench.cc ${PROJECT_SOURCE_DIR}/tests/window/heap_meter.cc
  LIBRARIES nakwin::window benchmark::benchmark_main)
target_include_directories(window_memory_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)

nakwin_add_program(window_threads_bench SOURCES window_threads_bench.cc
  LIBRARIES window_comparison nakwin::asio)

find_program(JAVA_PROGRAM java)
find_file(JGROUPS_JAR jgroups.jar PATHS /usr/share/java)
if(JAVA_PROGRAM AND JGROUPS_JAR)
  target_compile_definitions(window_threads_bench PRIVATE
    "NAKWIN_JGROUPS_COMMAND=\"'${JAVA_PROGRAM}' -cp '${JGROUPS_JAR}' '${CMAKE_CURRENT_SOURCE_DIR}/JGroupsThreads.java'\"")
else()
  message(STATUS "window_threads_bench leaves out JGroups: libjgroups-java is not installed")
endif()
