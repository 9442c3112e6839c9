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
