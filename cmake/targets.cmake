# Settings for our own code, kept private so that none reaches a consumer.
function(nakwin_configure_target target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
                         $<$<BOOL:${NAKWIN_WERROR}>:-Werror>)
  # Debian's abseil is dozens of shared libraries, and each slows start-up.
  target_link_options(${target} PRIVATE LINKER:--as-needed)
endfunction()

# nakwin_add_library(NAME SOURCE...) defines the layer nakwin::NAME.
function(nakwin_add_library name)
  set(target nakwin_${name})
  add_library(${target} ${ARGN})
  add_library(nakwin::${name} ALIAS ${target})
  nakwin_configure_target(${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -fno-semantic-interposition
    $<$<BOOL:${NAKWIN_FUZZ}>:-fsanitize=fuzzer-no-link>)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_property(GLOBAL APPEND PROPERTY NAKWIN_LAYERS ${name})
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
