option(NAKWIN_WERROR "Treat compiler warnings as errors" OFF)

# Settings for our own code, kept private so that none reaches a consumer.
function(nakwin_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
                         $<$<BOOL:${NAKWIN_WERROR}>:-Werror>)
endfunction()

# nakwin_add_library(NAME SOURCE...) defines the layer nakwin::NAME.
function(nakwin_add_library name)
  add_library(nakwin_${name} ${ARGN})
  add_library(nakwin::${name} ALIAS nakwin_${name})
  nakwin_configure_target(nakwin_${name})
  target_compile_features(nakwin_${name} PUBLIC cxx_std_20)
  target_include_directories(nakwin_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

# nakwin_add_program(NAME SOURCES file... LIBRARIES target...)
function(nakwin_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  nakwin_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()
