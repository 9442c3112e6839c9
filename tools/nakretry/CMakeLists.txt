find_package(CLI11 REQUIRED)

# Loading two dozen shared abseil libraries would be most of what nakretry adds
# to a command, so abseil's archives go first wherever it ships them.
if(NOT BUILD_SHARED_LIBS)
  file(GLOB absl_archives ${absl_DIR}/../../libabsl_*.a)
endif()

nakwin_add_program(nakretry
  SOURCES command_line.cc descendants.cc main.cc run.cc signals.cc
  LIBRARIES nakwin::window
    -Wl,--as-needed,--start-group ${absl_archives} -Wl,--end-group
    absl::str_format absl::strings absl::time CLI11::CLI11)
if(absl_archives)  # The C++ runtime would be most of the rest.
  target_link_options(nakretry PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_compile_definitions(nakretry PRIVATE NAKWIN_VERSION="${PROJECT_VERSION}")
