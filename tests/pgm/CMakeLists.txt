nakwin_add_test(policy_test SOURCES policy_test.cc LIBRARIES nakwin::pgm)
target_compile_definitions(policy_test PRIVATE
  NAKWIN_EXAMPLE_POLICY="${PROJECT_SOURCE_DIR}/examples/policy.toml")
