nakwin_add_test(nakretry_test LABEL loopback
  SOURCES nakretry_test.cc shell.cc
  LIBRARIES absl::strings)
add_dependencies(nakretry_test nakretry)
target_compile_definitions(nakretry_test PRIVATE
  NAKRETRY_DIRECTORY="$<TARGET_FILE_DIR:nakretry>"
  NAKWIN_VERSION="${PROJECT_VERSION}")
