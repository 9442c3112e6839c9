# Installs the headers, the libraries, the tools and the find_package(nakwin)
# package, and describes them to cpack.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nakwin)

install(DIRECTORY include/nakwin TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# A file of targets for each layer, so that a consumer loads only what it needs.
get_property(layers GLOBAL PROPERTY NAKWIN_LAYERS)
foreach(layer IN LISTS layers)
  set_target_properties(nakwin_${layer} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS nakwin_${layer} EXPORT nakwin-${layer})
  install(EXPORT nakwin-${layer} NAMESPACE nakwin:: DESTINATION ${package_dir})
endforeach()

file(RELATIVE_PATH bin_to_lib
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(tool nakcast nakretry)
  if(TARGET ${tool})
    if(BUILD_SHARED_LIBS)
      set_target_properties(${tool} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
    endif()
    install(TARGETS ${tool})
  endif()
endforeach()

configure_file(cmake/nakwin-config.cmake.in nakwin-config.cmake @ONLY)
write_basic_package_version_file(nakwin-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/nakwin-config.cmake
  ${PROJECT_BINARY_DIR}/nakwin-config-version.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The nakwin authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION net)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libabsl-dev, libboost1.81-dev | libboost-dev (>= 1.81), libtomlplusplus-dev")
  include(CPack)
endif()
