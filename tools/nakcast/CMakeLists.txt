find_package(CLI11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# The parts that need no network, which the unit tests share.
add_library(nakcast_parts STATIC
  command_line.cc
  console.cc
  escape.cc
  file.cc
  flags.cc
  json_reporter.cc
  output.cc
  progress.cc
  roster.cc
  sink.cc
  stream_format.cc
  text_reporter.cc
  window_picture.cc
  worker.cc
)
nakwin_configure_target(nakcast_parts)
target_include_directories(nakcast_parts PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(nakcast_parts SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(nakcast_parts
  PUBLIC nakwin::group absl::str_format absl::strings
  PRIVATE CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS NAKWIN_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)

nakwin_add_program(nakcast
  SOURCES commands.cc demo.cc main.cc receiver.cc sender.cc transfer.cc
  LIBRARIES nakcast_parts)
